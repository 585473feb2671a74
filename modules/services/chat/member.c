/* What is saved of an account: whom it has blocked, its channels, and any mute. */
#include <string.h>

#include "chat.h"
#include "common/callers.h"
#include "common/echo.h"
#include "common/lists.h"

enum { OP_ECHO = 693 };
enum { BLOCKED_MAX = 200, CHANNELS_MAX = 16 };

static tyd_status tell_listener(tyd_ctx *ctx, const Chat__Preferences *own) {
    tyd_bytes body;
    TYD_TRY(tyd_encode(ctx, &own->base, &body));
    return tyd_publish(ctx, tyd_topic_of(EVENT_PREFERENCES, tyd_key_of(tyd_actor_key(ctx))), body);
}

static tyd_status echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tell_listener(ctx, tyd_saved(ctx));
}

static tyd_status end_change(tyd_ctx *ctx, const Chat__Preferences *own) {
    if (own->n_blocked > BLOCKED_MAX || own->n_channels > CHANNELS_MAX)
        return CHAT__REFUSAL__CHAT_LIST_FULL;
    TYD_TRY(echo_later(ctx));
    return tell_listener(ctx, own);
}

static tyd_status get_preferences(tyd_ctx *ctx, void *state, Chat__Preferences *reply) {
    *reply = *(const Chat__Preferences *)tyd_saved(ctx);
    return TYD_OK;
}

static tyd_status set_blocked(tyd_ctx *ctx, const char *account, bool is_blocked) {
    Chat__Preferences *own = tyd_saved(ctx);
    if (!is_account(account)) return CHAT__REFUSAL__NOBODY_THERE;
    TYD_TRY(TEXTS_HOLD(ctx, own, blocked, account, is_blocked));
    return end_change(ctx, own);
}

static tyd_status block(tyd_ctx *ctx, void *state, const Chat__Person *who) {
    return set_blocked(ctx, who->account, true);
}

static tyd_status unblock(tyd_ctx *ctx, void *state, const Chat__Person *who) {
    return set_blocked(ctx, who->account, false);
}

static tyd_status admit(tyd_ctx *ctx, void *state, const Chat__Membership *wanted) {
    Chat__Preferences *own = tyd_saved(ctx);
    if (!wanted->channel[0] || strlen(wanted->channel) > TYD_NAME_MAX)
        return CHAT__REFUSAL__BAD_CHANNEL;
    size_t size = strlen(wanted->in_place_of), count = own->n_channels;
    for (size_t i = own->n_channels; size > 0 && i-- > 0;) {
        if (strncmp(own->channels[i], wanted->in_place_of, size) == 0 &&
            strcmp(own->channels[i], wanted->channel) != 0)
            TYD_REMOVE(ctx, own, channels, i);
    }
    /* Games admit at each login, which should cost no write. */
    if (own->n_channels == count && TEXTS_HAVE(own, channels, wanted->channel)) return TYD_OK;
    TYD_TRY(TEXTS_HOLD(ctx, own, channels, wanted->channel, true));
    return end_change(ctx, own);
}

static tyd_status expel(tyd_ctx *ctx, void *state, const Chat__Membership *unwanted) {
    Chat__Preferences *own = tyd_saved(ctx);
    TYD_TRY(TEXTS_HOLD(ctx, own, channels, unwanted->channel, false));
    return end_change(ctx, own);
}

static tyd_status set_mute(tyd_ctx *ctx, void *state, const Chat__Mute *mute) {
    Chat__Preferences *own = tyd_saved(ctx);
    own->muted_until = mute->until;
    return end_change(ctx, own);
}

const tyd_actor_def member_actor = {
    .name = MEMBER_TYPE,
    .is_persistent = true,
    .saved = &chat__preferences__descriptor,
    .on_undelivered = log_unless_away,
    .handlers = TYD_HANDLERS({CHAT_GET_PREFERENCES(get_preferences)}, {CHAT_BLOCK(block)},
                             {CHAT_UNBLOCK(unblock)}, {CHAT_MEMBER_ADMIT(admit)},
                             {CHAT_MEMBER_EXPEL(expel)}, {CHAT_MEMBER_SET_MUTE(set_mute)},
                             {.opcode = OP_ECHO, .fn = echo, .name = ECHO}),
};

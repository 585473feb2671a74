/* Release 0.1 had no accounts, and kept each player under its name. This hands such a player over
 * to an account's. */
#include "character.h"
#include "tickyard/mail.tyd.h"

/* A profile as store format 1 has it. */
typedef struct {
    row_name zone;
    row_name worn[3];
    row_name bag[6];
    uint32_t kills;
    uint32_t kills_today;
} profile_struct;

/* Nothing else marks a player as unclaimed, so an account's id is of no use as a name. */
tyd_status inheritance_migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    if (old->cause != TYD_FROM_STRUCT || old->state.size != sizeof(profile_struct))
        return TYD_UNSUPPORTED;
    const profile_struct *was = old->state.data;
    Profile *own = state;
    own->is_unclaimed = true;
    own->kills = was->kills;
    own->kills_today = was->kills_today;
    for (size_t i = 0; i < sizeof was->worn / sizeof *was->worn; i++)
        TYD_TRY(gear_put_on(ctx, own, i, was->worn[i]));
    for (size_t i = 0; i < sizeof was->bag / sizeof *was->bag; i++)
        TYD_TRY(gear_put_in_bag(ctx, own, i, was->bag[i]));
    return tyd_set_text(ctx, &own->zone, tyd_text(was->zone));
}

/* A dawn that it has missed has come before this, as it was loaded. */
tyd_status inheritance_give(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Profile *own = tyd_saved(ctx);
    if (!own->is_unclaimed) return answer(ctx, msg, REFUSAL__NOT_THERE);
    tyd_bytes estate;
    TYD_TRY(tyd_encode(ctx, &own->base, &estate));
    profile__init(own);
    tally_end_day(ctx);
    return tyd_reply(ctx, msg, estate);
}

static tyd_status post(tyd_ctx *ctx, char *subject, char *text, Goods__Good *good) {
    Mail__GameLetter letter = MAIL__GAME_LETTER__INIT;
    letter.from_name = "The arena";
    letter.subject = subject;
    letter.text = text;
    letter.goods = &good;
    letter.n_goods = good ? 1 : 0;
    return mail_admin_post_send_to(ctx, "mailbox", tyd_actor_key(ctx), &letter);
}

/* A letter's goods are taken all at once, and a bag may have room for few, so each has its own. */
static tyd_status post_items(tyd_ctx *ctx, char **names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Goods__Good good = GOODS__GOOD__INIT;
        good.kind = names[i];
        good.count = 1;
        if (good.kind[0]) TYD_TRY(post(ctx, "An item of your earlier player's", "", &good));
    }
    return TYD_OK;
}

static tyd_status merge(tyd_ctx *ctx, const Profile *estate) {
    TYD_TRY(post_items(ctx, estate->worn, estate->n_worn));
    TYD_TRY(post_items(ctx, estate->bag, estate->n_bag));
    return post(ctx, "Your earlier player is yours again",
                "Its kills are added to yours, and any items have come in letters of their own. "
                "You keep the place, health and buffs that you have now, and its own are gone.",
                NULL);
}

/* One who has never played becomes that player. Any other keeps what it has, and gains. */
tyd_status inheritance_take(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const player *self = state;
    Profile *own = tyd_saved(ctx);
    const Profile *estate = tyd_decode(ctx, &profile__descriptor, msg->body);
    if (!estate) return TYD_NO_MEMORY;
    bool is_new = !self->client.bits && !own->zone[0] && own->n_bag + own->n_worn == 0;
    if (is_new) {
        own->zone = estate->zone;
        own->worn = estate->worn;
        own->n_worn = estate->n_worn;
        own->bag = estate->bag;
        own->n_bag = estate->n_bag;
    } else {
        TYD_TRY(merge(ctx, estate));
    }
    TYD_TRY(tally_add(ctx, self, estate->kills, estate->kills_today));
    TYD_TRY(gear_push_sheet(ctx, self));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

/* For a transaction. NOT_THERE if 0.1 saved no such player, or it has been claimed. It asks first,
 * since a call would make a player of any name. */
tyd_status inheritance_run(tyd_ctx *ctx, const char *old_name, const char *account) {
    tyd_bytes from = tyd_text(old_name), to = tyd_text(account), estate, body;
    bool is_stored;
    TYD_TRY(tyd_actor_is_stored(ctx, PLAYER_TYPE, from, &is_stored));
    if (!is_stored) return REFUSAL__NOT_THERE;
    TYD_TRY(tyd_call_to(ctx, PLAYER_TYPE, from, OP_BEQUEATH, TYD_NO_BODY, &estate));
    TYD_TRY(tyd_call_to(ctx, PLAYER_TYPE, from, OP_BEQUEATH_BODY, TYD_NO_BODY, &body));
    /* The body is lazy, so it goes first, to be saved with the change that follows. */
    TYD_TRY(tyd_call_to(ctx, PLAYER_TYPE, to, OP_INHERIT_BODY, body, NULL));
    return tyd_call_to(ctx, PLAYER_TYPE, to, OP_INHERIT, estate, NULL);
}

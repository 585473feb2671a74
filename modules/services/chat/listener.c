/* A client's own actor, which speaks for it, and hears for it all but those whom it has blocked. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/callers.h"
#include "common/lists.h"
#include "common/pace.h"
#include "common/seconds.h"
#include "lines.h"
#include "tickyard/party.tyd.h"

enum { OP_HEAR = 690, OP_PREFERENCES, OP_ROSTER };
enum { CHANGES_BURST = 20, WORLD_BURST_SECONDS = 3 };
#define CHANGE_PERIOD TYD_MS(500)

typedef struct {
    tyd_client client;
    text_list blocked;
    text_list channels;
    int64_t muted_until;
    uint64_t party;
    pace lines;
    pace changes;
} listener;

static tyd_status check_audience(const tyd_ctx *ctx, const listener *self, const Chat__Line *line) {
    switch (line->audience) {
    case CHAT__AUDIENCE__PARTY: return self->party ? TYD_OK : CHAT__REFUSAL__NOT_IN_CHANNEL;
    case CHAT__AUDIENCE__PRIVATE:
        return is_online(ctx, line->to) ? TYD_OK : CHAT__REFUSAL__NOBODY_THERE;
    case CHAT__AUDIENCE__CHANNEL:
        return text_list_has(&self->channels, line->to) ? TYD_OK : CHAT__REFUSAL__NOT_IN_CHANNEL;
    default: return tyd_setting_integer(ctx, "world_rate") ? TYD_OK : CHAT__REFUSAL__NOT_IN_CHANNEL;
    }
}

/* Every client is sent each such line, so they have a bound whatever the number of speakers. */
static bool world_has_room(const tyd_ctx *ctx) {
    int64_t rate = tyd_setting_integer(ctx, "world_rate");
    return pace_allows(tyd_module_state(ctx), ctx, TYD_SEC(1) / rate, rate * WORLD_BURST_SECONDS);
}

static tyd_status say(tyd_ctx *ctx, void *state, const Chat__Speech *speech) {
    listener *self = state;
    tyd_client_info caller;
    Chat__Line line;
    TYD_TRY(caller_describe(ctx, &caller));
    if (is_in_force(ctx, self->muted_until)) return CHAT__REFUSAL__MUTED;
    TYD_TRY(line_from_speech(ctx, speech, &line));
    TYD_TRY(check_audience(ctx, self, &line));
    if (!pace_allows(&self->lines, ctx, TYD_MS(tyd_setting_integer(ctx, "line_period_ms")),
                     tyd_setting_integer(ctx, "line_burst")))
        return CHAT__REFUSAL__SPEAKING_TOO_FAST;
    if (line.audience == CHAT__AUDIENCE__WORLD && !world_has_room(ctx))
        return CHAT__REFUSAL__WORLD_IS_BUSY;

    char party[sizeof "18446744073709551615"];
    snprintf(party, sizeof party, "%" PRIu64, self->party);
    if (line.audience == CHAT__AUDIENCE__PARTY) line.to = party;
    line.from = caller.account;
    line.from_name = caller.name;
    TYD_TRY(line_publish(ctx, &line));
    bool is_for_another =
        line.audience == CHAT__AUDIENCE__PRIVATE && strcmp(line.to, line.from) != 0;
    return is_for_another ? unless_away(line_push(ctx, self->client, &line)) : TYD_OK;
}

static tyd_status hear(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const listener *self = state;
    if (self->blocked.count > 0) {
        const Chat__Line *line = tyd_decode(ctx, &chat__line__descriptor, msg->body);
        if (!line) return TYD_INVALID;
        if (text_list_has(&self->blocked, line->from)) return TYD_OK;
    }
    return unless_away(tyd_client_push(ctx, self->client, LINE_OPCODE, msg->body));
}

static tyd_topic channel_topic(const char *name) {
    return audience_topic(CHAT__AUDIENCE__CHANNEL, tyd_key_of(tyd_text(name)));
}

static tyd_status listen_to(tyd_ctx *ctx, tyd_topic topic) {
    tyd_status status = tyd_subscribe(ctx, topic, OP_HEAR);
    return status == TYD_EXISTS ? TYD_OK : status;
}

static tyd_status adopt(tyd_ctx *ctx, void *state, const Chat__Preferences *now) {
    listener *self = state;
    for (size_t i = 0; i < self->channels.count; i++) {
        if (!TEXTS_HAVE(now, channels, self->channels.items[i]))
            tyd_unsubscribe(ctx, channel_topic(self->channels.items[i]));
    }
    self->muted_until = now->muted_until;
    TYD_TRY(text_list_set(&self->channels, now->channels, now->n_channels));
    TYD_TRY(text_list_set(&self->blocked, now->blocked, now->n_blocked));
    for (size_t i = 0; i < now->n_channels; i++)
        TYD_TRY(listen_to(ctx, channel_topic(now->channels[i])));
    return TYD_OK;
}

static tyd_status join_party(tyd_ctx *ctx, listener *self, const Party__Roster *roster) {
    if (roster->party == self->party) return TYD_OK;
    tyd_unsubscribe(ctx, audience_topic(CHAT__AUDIENCE__PARTY, self->party));
    self->party = roster->party;
    return self->party ? listen_to(ctx, audience_topic(CHAT__AUDIENCE__PARTY, self->party))
                       : TYD_OK;
}

/* If these can't be followed, it starts again, and asks afresh. */

static tyd_status on_preferences(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Chat__Preferences *now = tyd_decode(ctx, &chat__preferences__descriptor, msg->body);
    tyd_status status = now ? adopt(ctx, state, now) : TYD_INVALID;
    return status == TYD_OK ? TYD_OK : tyd_fail(ctx, status);
}

static tyd_status on_roster(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Party__Roster *now = tyd_decode(ctx, &party__roster__descriptor, msg->body);
    tyd_status status = now ? join_party(ctx, state, now) : TYD_INVALID;
    return status == TYD_OK ? TYD_OK : tyd_fail(ctx, status);
}

/* The request goes on, as it is, to what is saved of the caller. */
static tyd_status pass_to_member(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    listener *self = state;
    tyd_client_info caller;
    tyd_status status = caller_describe(ctx, &caller);
    if (status == TYD_OK && !pace_allows(&self->changes, ctx, CHANGE_PERIOD, CHANGES_BURST))
        status = CHAT__REFUSAL__SPEAKING_TOO_FAST;
    return request_pass_on(ctx, status, MEMBER_TYPE, &caller);
}

static tyd_status find_party(tyd_ctx *ctx, listener *self, char *account) {
    tyd_actor parties = tyd_find(ctx, "party");
    if (!parties.bits) return TYD_OK; /* that module is not loaded */
    Party__Person who = PARTY__PERSON__INIT;
    who.account = account;
    const Party__Roster *roster;
    TYD_TRY(party_admin_party_of_call(ctx, parties, &who, &roster));
    return join_party(ctx, self, roster);
}

/* It subscribes before it asks, so that it misses no change between the two. */
static tyd_status begin_to_listen(tyd_ctx *ctx, listener *self, char *account) {
    TYD_TRY(listen_to(ctx, audience_topic(CHAT__AUDIENCE__WORLD, 0)));
    TYD_TRY(listen_to(ctx, audience_topic(CHAT__AUDIENCE__PRIVATE, tyd_key_of(tyd_text(account)))));
    TYD_TRY(tyd_subscribe(ctx, account_topic(EVENT_PREFERENCES, account), OP_PREFERENCES));
    TYD_TRY(tyd_subscribe(ctx, account_topic(ROSTER_OPCODE, account), OP_ROSTER));
    const Chat__Preferences *saved;
    TYD_TRY(chat_get_preferences_call_to(ctx, MEMBER_TYPE, tyd_text(account), &saved));
    TYD_TRY(adopt(ctx, self, saved));
    return find_party(ctx, self, account);
}

static void stop(tyd_ctx *ctx, void *state) {
    listener *self = state;
    text_list_free(&self->blocked);
    text_list_free(&self->channels);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    listener *self = state;
    tyd_client_info owner;
    if (!owner_describe(ctx, &owner)) return TYD_OK;
    self->client = owner.client;
    tyd_status status = begin_to_listen(ctx, self, owner.account);
    if (status != TYD_OK) stop(ctx, self);
    return status;
}

#define FOR_CLIENTS .from_client = true, .max_size = 8192
#define PASSED_ON(rpc) \
    { .opcode = (rpc), .fn = pass_to_member, FOR_CLIENTS, .awaits = true }

const tyd_actor_def listener_actor = {
    .name = "chat_listener",
    STARTS_AT_LOGIN,
    .state_size = sizeof(listener),
    .on_start = start,
    .on_stop = stop,
    .handlers = TYD_HANDLERS(
        {CHAT_SAY(say), FOR_CLIENTS}, PASSED_ON(CHAT_BLOCK_OPCODE), PASSED_ON(CHAT_UNBLOCK_OPCODE),
        PASSED_ON(CHAT_GET_PREFERENCES_OPCODE), {.opcode = OP_HEAR, .fn = hear},
        {.opcode = OP_PREFERENCES, .fn = on_preferences}, {.opcode = OP_ROSTER, .fn = on_roster}),
};

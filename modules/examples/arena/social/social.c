/* The social module: what the services `party` and `chat` mean to the arena. */
#include "../player.h"
#include "tickyard/chat.tyd.h"
#include "tickyard/party.tyd.h"

enum { OP_LOGGED_IN = 3600, OP_ARRIVED, OP_ROSTER, OP_NEW_DAY };

typedef struct {
    uint64_t party; /* or 0 */
} comrade;

/* However great the crowd, those of a party then see each other. */
static tyd_status tell_body(tyd_ctx *ctx, const comrade *self) {
    tyd_actor body = player_of(ctx)->body;
    return body.bits ? unless_away(tyd_unit_set_party(ctx, body, self->party)) : TYD_OK;
}

static tyd_status take_roster(tyd_ctx *ctx, comrade *self, const Party__Roster *roster) {
    self->party = roster->party;
    return tell_body(ctx, self);
}

static tyd_status on_roster(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Party__Roster *roster = tyd_decode(ctx, &party__roster__descriptor, msg->body);
    return roster ? take_roster(ctx, state, roster) : TYD_NO_MEMORY;
}

static tyd_status on_arrived(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tell_body(ctx, state);
}

/* The roster was pushed at the login, which the player did not hear. */
static tyd_status on_logged_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Party__Person who = PARTY__PERSON__INIT;
    who.account = player_of(ctx)->account;
    const Party__Roster *roster;
    TYD_TRY(party_admin_party_of_call(ctx, tyd_find(ctx, "party"), &who, &roster));
    return take_roster(ctx, state, roster);
}

static tyd_status start_comrade(tyd_ctx *ctx, void *state) {
    tyd_topic rosters = tyd_topic_of(ROSTER_OPCODE, tyd_key_of(tyd_actor_key(ctx)));
    TYD_TRY(tyd_subscribe(ctx, rosters, OP_ROSTER));
    TYD_TRY(tyd_subscribe(ctx, own_topic(ctx, EVENT_ARRIVED), OP_ARRIVED));
    return tyd_subscribe(ctx, own_topic(ctx, EVENT_LOGGED_IN), OP_LOGGED_IN);
}

static const tyd_actor_def comrade_actor = {
    .extends = PLAYER_TYPE,
    .extends_version = PLAYER_VERSION,
    .state_size = sizeof(comrade),
    .state_room = sizeof(comrade) + ROOM_TO_GROW,
    .on_start = start_comrade,
    .handlers = TYD_HANDLERS({.opcode = OP_LOGGED_IN, .fn = on_logged_in, .awaits = true},
                             {.opcode = OP_ARRIVED, .fn = on_arrived},
                             {.opcode = OP_ROSTER, .fn = on_roster}),
};

static tyd_status on_new_day(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Chat__Speech news = CHAT__SPEECH__INIT;
    news.audience = CHAT__AUDIENCE__WORLD;
    news.text = "A new day dawns, and the tally starts again.";
    return chat_admin_announce_send(ctx, tyd_find(ctx, "chat"), &news);
}

static tyd_status start_crier(tyd_ctx *ctx, void *state) {
    return tyd_subscribe(ctx, tyd_topic_of(EVENT_NEW_DAY, 0), OP_NEW_DAY);
}

/* That service is one in a cluster, so the news is given once. */
static const tyd_actor_def crier_actor = {
    .extends = "dawn",
    .on_start = start_crier,
    .handlers = TYD_HANDLERS({.opcode = OP_NEW_DAY, .fn = on_new_day}),
};

TYD_MODULE(.name = "social", .version = TYD_VERSION, .opcodes = TYD_OPCODES({3000, 3999}),
           .actors = TYD_ACTORS(&comrade_actor, &crier_actor));

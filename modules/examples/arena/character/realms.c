/* The service that gives each player a seat in a realm. */
#include "character.h"

enum { SEATS = LIMIT__REALMS * LIMIT__REALM_SEATS };

/* Those of realm 1, then those of realm 2, and so on. */
typedef struct {
    tyd_actor seats[SEATS];
} realms;

/* The first that is free, from the wished realm on. A watch frees it, since that is never lost. */
static tyd_status take_seat(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    realms *self = state;
    uint16_t wish = *(const uint16_t *)msg->body.data;
    size_t first = wish > 0 ? (wish - 1U) * LIMIT__REALM_SEATS : 0;
    for (size_t i = 0; i < SEATS; i++) {
        size_t seat = (first + i) % SEATS;
        if (self->seats[seat].bits) continue;
        TYD_TRY(tyd_watch_start(ctx, msg->sender, OP_SEAT_FREED, NULL));
        self->seats[seat] = msg->sender;
        uint16_t realm = (uint16_t)(seat / LIMIT__REALM_SEATS + 1);
        return tyd_reply(ctx, msg, TYD_BODY(realm));
    }
    return answer(ctx, msg, REFUSAL__NO_ROOM);
}

static tyd_status free_seat(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    realms *self = state;
    for (size_t seat = 0; seat < SEATS; seat++) {
        if (self->seats[seat].bits == msg->sender.bits) self->seats[seat].bits = 0;
    }
    return TYD_OK;
}

const tyd_actor_def realms_actor = {
    .name = REALMS_SERVICE,
    .route = TYD_SERVICE,
    .state_size = sizeof(realms),
    .handlers = TYD_HANDLERS({.opcode = OP_TAKE_SEAT, .fn = take_seat, .size = sizeof(uint16_t)},
                             {.opcode = OP_SEAT_FREED, .fn = free_seat}),
};

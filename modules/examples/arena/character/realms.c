/* The service that gives each player a seat in a realm. */
#include "character.h"

/* A player that starts again on another node has no seat for a moment, and a newcomer may take it.
 * So there are spare ones, for those who are back. */
enum { SEATS_MAX = 2 * LIMIT__REALM_SEATS };

typedef struct {
    tyd_actor seated[SEATS_MAX];
    size_t count;
} realm;

typedef struct {
    realm all[LIMIT__REALMS];
} realms;

/* `count` if the player has none there. */
static size_t seat_of(const realm *self, tyd_actor who) {
    size_t seat = 0;
    while (seat < self->count && self->seated[seat].bits != who.bits) seat++;
    return seat;
}

/* The first that is free, from the wished realm on. A watch frees it, since that is never lost. */
static tyd_status take_seat(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    realms *self = state;
    const seat_wish *wish = msg->body.data;
    size_t first = wish->realm > 0 ? wish->realm - 1U : 0;
    for (size_t i = 0; i < (wish->is_back ? 1 : LIMIT__REALMS); i++) {
        uint16_t number = (uint16_t)((first + i) % LIMIT__REALMS + 1);
        realm *each = &self->all[number - 1];
        if (each->count >= (wish->is_back ? SEATS_MAX : LIMIT__REALM_SEATS)) continue;
        if (seat_of(each, msg->sender) == each->count) {
            TYD_TRY(tyd_watch_start(ctx, msg->sender, OP_SEAT_FREED, NULL));
            each->seated[each->count++] = msg->sender;
        }
        return tyd_reply(ctx, msg, TYD_BODY(number));
    }
    return answer(ctx, msg, REFUSAL__NO_ROOM);
}

static tyd_status free_seat(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    realms *self = state;
    for (realm *each = self->all; each < self->all + LIMIT__REALMS; each++) {
        size_t seat = seat_of(each, msg->sender);
        if (seat < each->count) each->seated[seat] = each->seated[--each->count];
    }
    return TYD_OK;
}

/* When its node goes it starts afresh on another, and the players tell it where they sit. */
static tyd_status start(tyd_ctx *ctx, void *state) {
    return tyd_publish(ctx, tyd_topic_of(EVENT_ROLL_CALL, 0), TYD_NO_BODY);
}

const tyd_actor_def realms_actor = {
    .name = REALMS_SERVICE,
    .route = TYD_SERVICE,
    .state_size = sizeof(realms),
    .on_start = start,
    .on_undelivered = log_if_fault,
    .handlers = TYD_HANDLERS({.opcode = OP_TAKE_SEAT, .fn = take_seat, .size = sizeof(seat_wish)},
                             {.opcode = OP_SEAT_FREED, .fn = free_seat}),
};

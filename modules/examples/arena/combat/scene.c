/* Combat's part of a zone. It pitches the camps, makes players' bodies, and credits their kills.
 * The library tells each client what its body sees. */
#include "combat.h"

enum { PLAYER_SIGHT = 3 * LIMIT__ZONE_HALF_SIZE }; /* from corner to corner, but for walls */

static tyd_status on_death(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_unit_event *death = msg->body.data;
    const fighter *killer = tyd_unit_of(ctx, death->other) ? tyd_state_of(ctx, death->other) : NULL;
    if (!killer || !killer->player.bits) return TYD_OK;
    tyd_metric_add(ctx, METRIC_KILLS, 1);
    return tyd_publish(ctx, tyd_topic_of(EVENT_KILLED, killer->player.bits), TYD_NO_BODY);
}

/* The zone does this, since a player on another core can't tell whether the zone has started. */
static tyd_status make_body(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const birth *order = msg->body.data;
    tyd_unit_def def = {.zone = tyd_self(ctx),
                        .at = order->at,
                        .sight = PLAYER_SIGHT,
                        .saved = {order->save.bytes, order->save.size},
                        .argument = TYD_BODY(order->fighter)};
    tyd_actor body;
    TYD_TRY(tyd_unit_spawn(ctx, &def, &body));
    return tyd_reply(ctx, msg, TYD_BODY(body));
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    TYD_TRY(tyd_subscribe(ctx, own_topic(ctx, TYD_UNIT_DIED), OP_DIED));
    return zone_pitch_camps(ctx);
}

const tyd_actor_def scene_actor = {
    .extends = TYD_ZONE_TYPE,
    .on_start = start,
    .handlers =
        TYD_HANDLERS({.opcode = OP_MAKE_BODY, .fn = make_body, .size = sizeof(birth)},
                     {.opcode = OP_DIED, .fn = on_death, .min_size = sizeof(tyd_unit_event)}),
};

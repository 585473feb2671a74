/* Gives and obeys the orders to walk, halt and teleport. */
#include "zone/orders.h"

#include "zone/movement.h"

static bool can_go(const tyd_unit *unit, tyd_point to) {
    return tyd_unit_zone(unit).bits && is_inside(to, unit->body->zone->def.half_size);
}

static tyd_status walk(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    tyd_point to = ((const move_order *)given)->to;
    if (!can_go(unit, to)) return TYD_INVALID;
    body_walk(ctx, unit->body, to, 0);
    return TYD_OK;
}

static tyd_status halt(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    if (!tyd_unit_zone(unit).bits) return TYD_INVALID;
    body_halt(ctx, unit->body);
    return TYD_OK;
}

static tyd_status teleport(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    tyd_point to = ((const move_order *)given)->to;
    if (!can_go(unit, to)) return TYD_INVALID;
    body_teleport(ctx, unit->body, to);
    return TYD_OK;
}

static order_fn *const by_opcode[] = {walk, halt, teleport};

tyd_status body_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return order_obey(ctx, state, msg, by_opcode[msg->opcode - OP_WALK]);
}

static tyd_status give(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_point point) {
    const tyd_unit *near = tyd_unit_of(ctx, to);
    if (!is_inside(point, TYD_LENGTH_MAX) || (near && !can_go(near, point))) return TYD_INVALID;
    move_order made = {.to = point};
    return order_give(ctx, to, opcode, by_opcode[opcode - OP_WALK], &made.head, sizeof made);
}

tyd_status tyd_unit_walk(tyd_ctx *ctx, tyd_actor unit, tyd_point to) {
    return give(ctx, unit, OP_WALK, to);
}

tyd_status tyd_unit_halt(tyd_ctx *ctx, tyd_actor unit) {
    return give(ctx, unit, OP_HALT, (tyd_point){0, 0});
}

tyd_status tyd_unit_teleport(tyd_ctx *ctx, tyd_actor unit, tyd_point to) {
    return give(ctx, unit, OP_TELEPORT, to);
}

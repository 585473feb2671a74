/* Gives and obeys the orders to walk, halt and teleport. */
#include "zone/orders.h"

#include "unit/stats.h"
#include "zone/movement.h"

static bool can_go(const tyd_unit *unit, tyd_point to) {
    return tyd_unit_zone(unit).bits && is_inside(to, unit->body->zone->def.half_size);
}

static tyd_status walk(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    spot to = ((const move_order *)given)->to;
    if (!can_go(unit, to.at)) return TYD_INVALID;
    if (!stat_find(unit, SYMBOL_SPEED))
        buff_core_warn(ctx, unit->buffs.core,
                       "a unit that is told to walk stands, as it has no stat \"speed\"");
    body_walk(ctx, unit->body, to, 0);
    return TYD_OK;
}

static tyd_status halt(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    if (!tyd_unit_zone(unit).bits) return TYD_INVALID;
    body_halt(ctx, unit->body);
    return TYD_OK;
}

static tyd_status teleport(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    spot to = ((const move_order *)given)->to;
    if (!can_go(unit, to.at)) return TYD_INVALID;
    body_teleport(ctx, unit->body, to);
    return TYD_OK;
}

static order_fn *const by_opcode[] = {walk, halt, teleport};

tyd_status body_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return order_obey(ctx, state, msg, by_opcode[msg->opcode - OP_WALK]);
}

static tyd_status give(tyd_ctx *ctx, tyd_actor unit, uint16_t opcode, spot to) {
    const tyd_unit *near = tyd_unit_of(ctx, unit);
    if (!is_inside(to.at, TYD_LENGTH_MAX) || (near && !can_go(near, to.at))) return TYD_INVALID;
    move_order made = {.to = to};
    return order_give(ctx, unit, opcode, by_opcode[opcode - OP_WALK], &made.head, sizeof made);
}

tyd_status tyd_unit_walk(tyd_ctx *ctx, tyd_actor unit, tyd_point to) {
    return give(ctx, unit, OP_WALK, spot_at(to));
}

tyd_status tyd_unit_walk_3d(tyd_ctx *ctx, tyd_actor unit, tyd_point to, double height) {
    return is_height(height) ? give(ctx, unit, OP_WALK, (spot){to, height}) : TYD_INVALID;
}

tyd_status tyd_unit_halt(tyd_ctx *ctx, tyd_actor unit) {
    return give(ctx, unit, OP_HALT, spot_at((tyd_point){0, 0}));
}

tyd_status tyd_unit_teleport(tyd_ctx *ctx, tyd_actor unit, tyd_point to) {
    return give(ctx, unit, OP_TELEPORT, spot_at(to));
}

tyd_status tyd_unit_teleport_3d(tyd_ctx *ctx, tyd_actor unit, tyd_point to, double height) {
    return is_height(height) ? give(ctx, unit, OP_TELEPORT, (spot){to, height}) : TYD_INVALID;
}

/* Sets and reads a unit's party and target. */
#include "zone/regard.h"

#include "zone/sight.h"

static tyd_status set_party(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    struct body *body = unit->body;
    if (!tyd_unit_zone(unit).bits) return TYD_INVALID;
    struct party_member joined = {(uint64_t)given->amount, body};
    if (!parties_add(&body->zone->parties, joined)) return TYD_NO_MEMORY;
    parties_remove(&body->zone->parties, (struct party_member){body->party, body});
    body->party = joined.party;
    sight_update(ctx, body);
    return TYD_OK;
}

void body_set_target(tyd_ctx *ctx, struct body *self, tyd_actor target) {
    if (self->target.bits == target.bits) return;
    self->target = target;
    unit_report(ctx, self->unit, TYD_UNIT_TARGETED, target, 0);
    sight_hasten(ctx, self);
}

static tyd_status set_target(tyd_ctx *ctx, tyd_unit *unit, const order *given) {
    if (!tyd_unit_zone(unit).bits || unit->body->side == SIDE_MONSTERS) return TYD_INVALID;
    body_set_target(ctx, unit->body, given->source);
    return TYD_OK;
}

tyd_status regard_on_order(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return order_obey(ctx, state, msg, msg->opcode == OP_SET_PARTY ? set_party : set_target);
}

tyd_status tyd_unit_set_party(tyd_ctx *ctx, tyd_actor unit, uint64_t party) {
    order made = {.amount = (int64_t)party};
    return order_give(ctx, unit, OP_SET_PARTY, set_party, &made, sizeof made);
}

tyd_status tyd_unit_set_target(tyd_ctx *ctx, tyd_actor unit, tyd_actor target) {
    order made = {.source = target};
    return order_give(ctx, unit, OP_SET_TARGET, set_target, &made, sizeof made);
}

uint64_t tyd_unit_party(const tyd_unit *unit) {
    return unit && unit->body ? unit->body->party : 0;
}

tyd_actor tyd_unit_target(const tyd_unit *unit) {
    return unit && unit->body ? unit->body->target : (tyd_actor){0};
}

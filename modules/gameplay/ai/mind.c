/* Takes a brain's commands. */
#include "ai/mind.h"

#include "ai/reach.h"

void decision_add(decision *self, command added) {
    bool is_brains = added.kind != DO_STATE && added.kind != DO_GIVE_UP && added.kind != DO_RECOVER;
    if (is_brains && self->given++ >= BRAINS_COMMANDS_MAX) return;
    if (self->out->count < COMMANDS_MAX) self->out->items[self->out->count++] = added;
}

symbol decision_symbol(const decision *self, const char *name) {
    return symbols_add(&self->mind.unit->buffs.core->names, span_of(name ? name : ""));
}

void mind_command(tyd_mind *mind, command_kind kind) {
    decision_add(decision_of(mind), (command){.kind = kind});
}

static bool is_in_plain_view(const decision *self, tyd_point to, double within) {
    const struct body *body = &self->monster->fighter.body;
    tyd_time now = tyd_now(self->ctx);
    return level_is_in_reach(body->zone->level, body_spot(body, now),
                             monster_goal(self->monster, to, now), within);
}

void tyd_mind_walk(tyd_mind *mind, tyd_point to, double within) {
    decision *self = decision_of(mind);
    const struct body *body = &self->monster->fighter.body;
    double edge = body->zone->def.half_size;
    if (isnan(to.x) || isnan(to.y) || !(within >= 0)) return;
    to = (tyd_point){MIN(MAX(to.x, -edge), edge), MIN(MAX(to.y, -edge), edge)};
    if (is_within(mind->at, to, within) &&
        (!zone_has_level(body->zone) || is_in_plain_view(self, to, within))) {
        tyd_mind_halt(mind);
    } else if (self->has_turned || !mind->is_moving || !points_match(body->goal, to) ||
               body->goal_slack != within) {
        decision_add(self, (command){.kind = DO_WALK, .to = to, .within = within});
        mind->is_moving = self->has_turned = true;
    }
}

void tyd_mind_halt(tyd_mind *mind) {
    if (mind->is_moving) mind_command(mind, DO_HALT);
    mind->is_moving = false;
}

void tyd_mind_hit(tyd_mind *mind) {
    if (!mind->is_ready || !mind->is_in_range) return;
    decision_add(decision_of(mind), (command){.kind = DO_HIT, .on = mind->target});
    mind->is_ready = false;
}

void tyd_mind_cast(tyd_mind *mind, const char *buff, tyd_actor on) {
    symbol name = mind->is_ready ? decision_symbol(decision_of(mind), buff) : NO_SYMBOL;
    if (name == NO_SYMBOL) return;
    decision_add(decision_of(mind), (command){.kind = DO_CAST, .number = name, .on = on});
    mind->is_ready = false;
}

/* No event tells that a cooldown is over or a pool has filled, so it looks again. */
bool tyd_mind_use(tyd_mind *mind, const char *skill, tyd_actor on) {
    decision *self = decision_of(mind);
    tyd_skill_def def = {skill, .target = on};
    bool may = !self->has_used && tyd_skill_check(self->ctx, mind->unit, &def) == TYD_SKILL_OK;
    symbol name = may ? decision_symbol(self, skill) : NO_SYMBOL;
    if (name == NO_SYMBOL) {
        tyd_mind_think_in(mind, pace_period(mind->unit->body->zone, PACE_CHASE));
        return false;
    }
    decision_add(self, (command){.kind = DO_USE, .number = name, .on = on});
    return self->has_used = true;
}

void tyd_mind_send(tyd_mind *mind, uint16_t opcode, uint64_t body) {
    decision_add(decision_of(mind), (command){.kind = DO_SEND, .number = opcode, .body = body});
}

void tyd_mind_think_in(tyd_mind *mind, tyd_duration delay) {
    decision *self = decision_of(mind);
    tyd_time at = time_after(tyd_now(self->ctx), MAX(delay, TYD_NEXT_TICK));
    self->monster->think_at = MIN(self->monster->think_at, at);
}

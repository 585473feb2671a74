/* Carries out each kind of command. */
#include "ai/actions.h"

#include "ai/reset.h"
#include "ai/threat.h"
#include "unit/stats.h"
#include "zone/movement.h"

static void announce(tyd_ctx *ctx, struct monster *self, uint16_t event, symbol name,
                     tyd_actor other, int64_t amount) {
    if (!tyd_event_is_heard(ctx, event)) return;
    tyd_unit *unit = monster_unit(self);
    tyd_unit_event news = {.event = event, .other = other, .amount = amount};
    if (name != NO_SYMBOL) name_copy(news.name, symbols_text(&unit->buffs.core->names, name));
    unit_announce(ctx, unit, &news);
}

static bool can_reach(const tyd_ctx *ctx, const struct monster *self, tyd_actor victim) {
    const struct body *body = &self->fighter.body;
    const struct fighter *foe = fighter_near(ctx, body, victim);
    /* It was in range at the thought, which may have been a moment ago. */
    double reach = 1.1 * self->row->attack_range;
    return foe && !foe->body.unit->buffs.is_dead &&
           is_within(body_position(body, tyd_now(ctx)), body_position(&foe->body, tyd_now(ctx)),
                     reach);
}

/* A command that comes to nothing makes no event, so one with no heartbeat would wait for ever. */
static void think_again(const tyd_ctx *ctx, struct monster *self) {
    tyd_duration period = pace_period(self->fighter.body.zone, PACE_CHASE);
    self->think_at = MIN(self->think_at, tyd_now(ctx) + period);
}

static void strike(tyd_ctx *ctx, struct monster *self, const command *blow) {
    const tyd_unit *unit = monster_unit(self);
    if (tyd_now(ctx) < self->ready_at || unit->buffs.traits & TRAIT_STUN ||
        !can_reach(ctx, self, blow->on)) {
        think_again(ctx, self);
        return;
    }
    self->ready_at = tyd_now(ctx) + self->row->attack_cooldown;
    if (blow->kind == DO_CAST) {
        tyd_buff_def buff = {symbols_text(&unit->buffs.core->names, blow->number),
                             .source = unit->id};
        announce(ctx, self, TYD_MONSTER_CAST, blow->number, blow->on, 0);
        tyd_buff_apply(ctx, blow->on, &buff);
        return;
    }
    tyd_damage damage = {.amount = MAX(stat_value(unit, SYMBOL_DAMAGE), 0) / TYD_FIXED(1),
                         .source = unit->id};
    if (tyd_unit_damage(ctx, blow->on, &damage) == TYD_OK)
        announce(ctx, self, TYD_MONSTER_HIT, NO_SYMBOL, blow->on, damage.amount);
}

static void carry_out(tyd_ctx *ctx, struct monster *self, const command *each) {
    tyd_unit *unit = monster_unit(self);
    if (unit->buffs.is_dead && each->kind != DO_STATE && each->kind != DO_SEND) return;
    switch (each->kind) {
    case DO_STATE:
        self->state_name = each->number;
        announce(ctx, self, TYD_MONSTER_STATE, each->number, (tyd_actor){0}, 0);
        break;
    case DO_WALK:
        body_walk(ctx, unit->body, each->to, each->within);
        if (!unit->body->is_moving) think_again(ctx, self);
        break;
    case DO_HALT: body_halt(ctx, unit->body); break;
    case DO_HIT:
    case DO_CAST: strike(ctx, self, each); break;
    case DO_SEND:
        if (tyd_send(ctx, unit->id, (uint16_t)each->number, TYD_BODY(each->body)) == TYD_OK) break;
        buff_core_warn(ctx, unit->buffs.core, "the brain of \"%s\" can't send its unit opcode %u",
                       self->row->name, each->number);
        break;
    case DO_GO_HOME: body_teleport(ctx, unit->body, self->home); break;
    case DO_GIVE_UP: reset_shed_fight(ctx, self); break;
    case DO_RECOVER: reset_recover(ctx, self); break;
    }
}

void actions_carry_out(tyd_ctx *ctx, struct monster *self, const commands *given) {
    bool was_acting = self->is_acting;
    self->is_acting = true;
    for (size_t i = 0; i < given->count && given->era == self->era && self->fighter.body.zone;
         i++) {
        carry_out(ctx, self, &given->items[i]);
    }
    self->is_acting = was_acting;
}

void actions_force_state(tyd_ctx *ctx, struct monster *self, size_t state) {
    commands given;
    decide_forced(ctx, self, state, &given);
    actions_carry_out(ctx, self, &given);
}

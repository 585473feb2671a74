/* Carries out each kind of command. */
#include "ai/actions.h"

#include <string.h>

#include "ai/reach.h"
#include "ai/rules.h"
#include "ai/threat.h"
#include "buff/buff.h"
#include "unit/cast.h"
#include "unit/health.h"
#include "unit/pools.h"
#include "unit/stats.h"

static void announce(tyd_ctx *ctx, struct monster *self, uint16_t event, symbol name,
                     tyd_actor other, int64_t amount) {
    if (!unit_is_heard(ctx, monster_unit(self), event)) return;
    tyd_unit *unit = monster_unit(self);
    tyd_unit_event news = {.event = event, .other = other, .amount = amount};
    if (name != NO_SYMBOL) name_copy(news.name, symbols_text(&unit->buffs.core->names, name));
    unit_announce(ctx, unit, &news);
}

static bool can_reach(tyd_ctx *ctx, const struct monster *self, tyd_actor victim) {
    const struct body *body = &self->fighter.body;
    const struct fighter *foe = fighter_near(ctx, body, victim);
    /* It was in range at the thought, which may have been a moment ago. */
    double reach = 1.1 * self->row->attack_range;
    return foe && !foe->body.unit->buffs.is_dead &&
           bodies_are_in_reach(ctx, body, &foe->body, reach);
}

/* A command that comes to nothing makes no event, so one with no heartbeat would wait for ever. */
static void think_again(const tyd_ctx *ctx, struct monster *self) {
    tyd_duration period = pace_period(self->fighter.body.zone, PACE_CHASE);
    self->think_at = MIN(self->think_at, tyd_now(ctx) + period);
}

static void strike(tyd_ctx *ctx, struct monster *self, const command *blow) {
    const tyd_unit *unit = monster_unit(self);
    if (tyd_now(ctx) < self->ready_at || unit->buffs.traits & TRAIT_STUN || unit_casting(unit) ||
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

static void use_skill(tyd_ctx *ctx, struct monster *self, const command *use) {
    const tyd_unit *unit = monster_unit(self);
    tyd_skill_def def = {symbols_text(&unit->buffs.core->names, use->number), .target = use->on};
    tyd_skill_use(ctx, unit->id, &def);
    think_again(ctx, self);
}

void actions_give_born_buffs(tyd_ctx *ctx, struct monster *self) {
    tyd_unit *unit = monster_unit(self);
    tyd_names buffs = self->row->buffs;
    self->is_being_born = true;
    for (size_t i = 0; i < buffs.count; i++) {
        if (tyd_unit_stacks(unit, buffs.items[i]) > 0) continue;
        int64_t hp = unit->hp;
        bool was_full = hp == unit->max_hp;
        tyd_buff_apply(ctx, unit->id, &(tyd_buff_def){buffs.items[i], .source = unit->id});
        if (was_full && unit->hp == hp && hp > 0) unit->hp = unit->max_hp;
    }
    self->is_being_born = false;
    pools_open(ctx, unit);
}

/* Such a one ends too, to be given afresh. */
static bool is_born_but_worn(const struct monster *self, const struct buff *buff) {
    bool is_worn = buff->end != TYD_FOREVER ||
                   (buff->kind->effect == EFFECT_SHIELD && buff_shield(buff) < buff_total(buff));
    for (size_t i = 0; is_worn && i < self->row->buffs.count; i++) {
        if (strcmp(self->row->buffs.items[i], buff->kind->text) == 0) return true;
    }
    return false;
}

void actions_reset_skills(tyd_ctx *ctx, struct monster *self) {
    tyd_unit *unit = monster_unit(self);
    if (!unit->caster) return;
    cast_interrupt(ctx, unit, TYD_SKILL_CANCELLED, (tyd_actor){0});
    unit->caster->cooldown_count = 0;
    pools_restore(ctx, unit);
    rules_start_over(ctx, self);
}

void actions_shed_fight(tyd_ctx *ctx, struct monster *self) {
    struct buffs *buffs = &monster_unit(self)->buffs;
    buffs_open(buffs);
    for (size_t i = 0, count = buffs->count; i < count; i++) {
        if (buffs->items[i].is_from_fight || is_born_but_worn(self, &buffs->items[i]))
            buff_end(ctx, buffs, i, TYD_REASON_RESET, tyd_now(ctx));
    }
    for (size_t i = 0; i < buffs->tolerance_count; i++) buffs->tolerances[i].level = 0;
    buffs_close(buffs);
    actions_reset_skills(ctx, self);
}

/* At the end of its way home. */
static void recover(tyd_ctx *ctx, struct monster *self) {
    actions_shed_fight(ctx, self);
    actions_give_born_buffs(ctx, self);
    actions_reset_skills(ctx, self); /* those buffs may have given it its pools */
    self->ready_at = 0;
    unit_heal(ctx, monster_unit(self), TYD_AMOUNT_LIMIT, (tyd_actor){0});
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
        if (unit_must_stand(unit)) break;
        body_walk(ctx, unit->body, monster_goal(self, each->to, tyd_now(ctx)), each->within);
        if (!unit->body->is_moving) think_again(ctx, self);
        break;
    case DO_HALT: body_halt(ctx, unit->body); break;
    case DO_HIT:
    case DO_CAST: strike(ctx, self, each); break;
    case DO_USE: use_skill(ctx, self, each); break;
    case DO_SEND:
        if (tyd_send(ctx, unit->id, (uint16_t)each->number, TYD_BODY(each->body)) == TYD_OK) break;
        buff_core_warn(ctx, unit->buffs.core, "the brain of \"%s\" can't send its unit opcode %u",
                       self->row->name, each->number);
        break;
    case DO_GO_HOME: body_teleport(ctx, unit->body, (spot){self->home, self->home_height}); break;
    case DO_GIVE_UP: actions_shed_fight(ctx, self); break;
    case DO_RECOVER: recover(ctx, self); break;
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

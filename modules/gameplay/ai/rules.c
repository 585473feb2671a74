/* Times a monster's rules, and does their deeds. */
#include "ai/rules.h"

#include "ai/adds.h"
#include "ai/threat.h"
#include "ai/verdict.h"
#include "common/input/decimal.h"

static tyd_duration next_period(struct script *self, const rule *timed) {
    tyd_duration spread = (timed->every[1] - timed->every[0]) / TYD_MS(1);
    script_roll(self);
    return timed->every[0] + TYD_MS(script_peek(self, (uint64_t)spread + 1));
}

/* Starts the clocks of one phase's rules, or of those with none. */
static void wind_up(tyd_ctx *ctx, const struct monster *monster, int phase) {
    struct script *self = script_of(monster);
    const rulebook *book = rulebook_of(monster->row);
    for (size_t i = 0; i < book->rule_count; i++) {
        const rule *each = &book->rules[i];
        struct rule_state *state = &self->rules[i];
        if (each->phase != phase) continue;
        state->due = tyd_now(ctx) + (each->after ? each->after : next_period(self, each));
        /* Phases that lead to each other must not do so for ever in one instant. */
        if (state->times > 0) state->due = MAX(state->due, state->last + RULE_PERIOD);
    }
}

static void set_phase(tyd_ctx *ctx, struct monster *monster, int phase) {
    struct script *self = script_of(monster);
    tyd_unit *unit = monster_unit(monster);
    if (monster->row->phases.count == 0 || (self->phase == phase && self->phase_name)) return;
    tyd_unit_event news = {.event = TYD_MONSTER_PHASE};
    name_copy(news.name, monster->row->phases.items[phase]);
    self->phase = phase;
    self->phase_had_adds = adds_living(ctx, self) > 0;
    self->phase_name = symbols_add(&unit->buffs.core->names, span_of(news.name));
    unit_announce(ctx, unit, &news);
    if (self->began != TYD_FOREVER) wind_up(ctx, monster, phase);
}

static int64_t hp_of(const tyd_unit *unit, hp_amount hp) {
    wide_integer amount = hp.is_percent ? (wide_integer)hp.amount * unit->max_hp / 100 : hp.amount;
    return (int64_t)(amount / TYD_FIXED(1));
}

static void do_deed(tyd_ctx *ctx, struct monster *monster, const deed *done,
                    const tyd_skill_def *use) {
    const tyd_unit *unit = monster_unit(monster);
    tyd_actor self = unit->id;
    switch (done->kind) {
    case THEN_GAIN: tyd_buff_apply(ctx, self, &(tyd_buff_def){done->name, .source = self}); break;
    case THEN_LOSE: tyd_buff_remove(ctx, self, &(tyd_buff_filter){.name = done->name}); break;
    case THEN_USE: tyd_skill_use(ctx, self, use); break;
    case THEN_CALL: adds_call(ctx, monster, done); break;
    case THEN_DISMISS: adds_dismiss(ctx, monster); break;
    case THEN_ENTER: set_phase(ctx, monster, done->number); break;
    case THEN_HEAL: tyd_unit_heal(ctx, self, hp_of(unit, done->hp), self); break;
    case THEN_FORGET: threat_forget(ctx, monster); break;
    }
}

static void follow(tyd_ctx *ctx, struct monster *monster, size_t index, const tyd_skill_def *use) {
    struct script *self = script_of(monster);
    tyd_unit *unit = monster_unit(monster);
    const rule *followed = &rulebook_of(monster->row)->rules[index];
    tyd_time now = tyd_now(ctx), next = now + MAX(next_period(self, followed), RULE_PERIOD);
    self->rules[index] = (struct rule_state){followed->is_once ? TYD_FOREVER : next,
                                             self->rules[index].times + 1, now, unit->hp};
    unit_report(ctx, unit, TYD_MONSTER_RULE, (tyd_actor){0}, (int64_t)index + 1);
    /* A buff's hook may end the fight. */
    for (size_t i = 0; i < followed->deed_count && self->began != TYD_FOREVER; i++)
        do_deed(ctx, monster, &followed->deeds[i], use);
}

void rules_follow(tyd_ctx *ctx, struct monster *monster) {
    struct script *self = script_of(monster);
    if (self->began == TYD_FOREVER) {
        self->began = tyd_now(ctx);
        self->fight_had_adds = self->phase_had_adds = false;
        wind_up(ctx, monster, ANY_PHASE);
        wind_up(ctx, monster, self->phase);
    }
    /* One rule may make an earlier one hold. Each is then not due again, so this ends. */
    for (size_t i = 0; i < rulebook_of(monster->row)->rule_count;) {
        verdict reached = {0};
        bool holds = verdict_reach(ctx, monster, i, &reached);
        if (holds) follow(ctx, monster, i, &reached.use);
        i = holds ? 0 : i + 1;
    }
}

tyd_time rules_next_look(const tyd_ctx *ctx, const struct monster *monster) {
    const struct script *self = script_of(monster);
    const struct caster *caster = monster_unit(monster)->caster;
    tyd_time now = tyd_now(ctx),
             at = now + RULE_PERIOD - (now - MIN(self->began, now)) % RULE_PERIOD;
    for (size_t i = 0; i < rulebook_of(monster->row)->rule_count; i++) {
        if (self->rules[i].due > now) at = MIN(at, self->rules[i].due);
    }
    for (size_t i = 0; i < caster->cooldown_count; i++) {
        if (caster->cooldowns[i].ends > now) at = MIN(at, caster->cooldowns[i].ends);
    }
    return at;
}

void rules_end_fight(tyd_ctx *ctx, struct monster *monster) {
    if (!monster->is_scripted) return;
    script_of(monster)->began = TYD_FOREVER;
    adds_dismiss(ctx, monster);
}

void rules_start_over(tyd_ctx *ctx, struct monster *monster) {
    if (!monster->is_scripted) return;
    rules_end_fight(ctx, monster);
    for (size_t i = 0; i < rulebook_of(monster->row)->rule_count; i++)
        script_of(monster)->rules[i].times = 0;
    set_phase(ctx, monster, 0);
}

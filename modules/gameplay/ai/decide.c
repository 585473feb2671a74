/* Shows a brain what its monster perceives, and steps its states. */
#include "ai/decide.h"

#include "ai/brain.h"
#include "ai/machine.h"
#include "ai/reach.h"
#include "ai/threat.h"
#include "unit/caster.h"

#define REST_MIN TYD_SEC(1)
#define REST_SPREAD TYD_SEC(3)

static void lose_target(tyd_mind *mind) {
    mind->target.bits = 0;
    mind->target_unit = NULL;
    mind->is_in_range = false;
}

static ALWAYS_INLINE void aim(tyd_ctx *ctx, tyd_mind *mind, const struct body *foe, tyd_time now) {
    mind->target = foe->unit->id;
    mind->target_unit = foe->unit;
    mind->target_at = body_position(foe, now);
    mind->is_in_range = is_within(mind->at, mind->target_at, mind->row->attack_range) &&
                        (!zone_has_obstacles(foe->zone) ||
                         bodies_are_in_reach(ctx, mind->unit->body, foe, mind->row->attack_range));
}

static void perceive(decision *self, tyd_ctx *ctx, struct monster *monster, commands *out) {
    const struct body *body = &monster->fighter.body;
    tyd_time now = tyd_now(ctx);
    *self = (decision){.ctx = ctx,
                       .monster = monster,
                       .out = out,
                       .is_returning = monster_is_in(monster, TYD_STATE_RETURN)};
    self->mind = (tyd_mind){.row = monster->row,
                            .self = body->unit->id,
                            .unit = body->unit,
                            .at = body_position(body, now),
                            .home = monster->home,
                            .time_in_state = now - monster->machine.since,
                            .is_moving = body->is_moving,
                            .is_ready = now >= monster->ready_at,
                            .is_rested = now >= monster->rested_at};
    out->era = monster->era;
    out->count = 0;
    if (!monster->target) return;
    aim(ctx, &self->mind, &monster->target->foe->body, now);
    if (self->mind.is_in_range || monster->threat_count < 2 || !monster_is_held(monster)) return;
    const struct threat_entry *nearby = threat_highest_in_reach(ctx, monster);
    if (nearby) aim(ctx, &self->mind, &nearby->foe->body, now);
}

static void recover(decision *self) {
    const struct monster *monster = self->monster;
    mind_command(&self->mind, DO_RECOVER);
    if (monster->memory) memset(monster->memory, 0, monster->memory_size);
}

static void on_change(tyd_ctx *ctx, void *subject, const char *state) {
    decision *self = decision_of(subject);
    struct monster *monster = self->monster;
    if (self->is_returning && !monster_is_in(monster, TYD_STATE_DEAD)) recover(self);
    self->is_returning = monster_is_in(monster, TYD_STATE_RETURN);
    monster->entered = decision_symbol(self, state);
    decision_add(self, (command){.kind = DO_STATE, .number = monster->entered});
    self->mind.state = monster->machine.state;
    self->mind.time_in_state = 0;
    self->mind.is_rested = false;
    monster->rested_at = TYD_FOREVER;
    if (monster_is_in(monster, TYD_STATE_IDLE)) {
        monster->rested_at = tyd_now(ctx) + REST_MIN + (tyd_duration)tyd_random(ctx, REST_SPREAD);
    } else if (self->is_returning) {
        mind_command(&self->mind, DO_GIVE_UP);
        lose_target(&self->mind);
        self->has_returned = true;
    }
}

/* Steps the brain's machine, or with `is_forced`, has it go to a state. */
static void run_brain(decision *self, bool is_forced, size_t state) {
    struct monster *monster = self->monster;
    const tyd_export *brain = tyd_export_at(self->ctx, monster->brain);
    tyd_machine_def def = brain_machine(&brain->def);
    size_t restart = brain_fit(monster, brain_of(&brain->def).memory_size, &def);
    def.on_change = on_change;
    self->mind.memory = monster->memory;
    self->mind.owner = &brain->def;
    self->mind.state = monster->machine.state;
    tyd_scope outer = tyd_module_enter(self->ctx, brain->module);
    if (is_forced) {
        tyd_machine_go(self->ctx, &def, &monster->machine, &self->mind, state);
    } else {
        if (restart != TYD_NO_STATE)
            tyd_machine_go(self->ctx, &def, &monster->machine, &self->mind, restart);
        machine_step(self->ctx, &def, &monster->machine, &self->mind, &self->mind.transition);
    }
    tyd_module_leave(self->ctx, outer);
    self->mind.memory = NULL;
}

typedef enum { ASK_WHEN, RUN_ENTER, RUN_EXECUTE, RUN_EXIT } extra_hook;

static bool call_extra(decision *self, int which, extra_hook hook) {
    const tyd_export *export = tyd_export_at(self->ctx, self->monster->extra_states[which]);
    tyd_extra_state_def def = extra_state_of(&export->def);
    tyd_state_hook *const hooks[] = {NULL, def.enter, def.execute, def.exit};
    if (hook == RUN_ENTER) on_change(self->ctx, &self->mind, export->def.name);
    self->mind.owner = &export->def;
    tyd_scope outer = tyd_module_enter(self->ctx, export->module);
    bool holds = hook == ASK_WHEN && def.when && def.when(self->ctx, &self->mind);
    if (hooks[hook]) hooks[hook](self->ctx, &self->mind);
    tyd_module_leave(self->ctx, outer);
    return holds;
}

static void switch_extra(decision *self, int wanted) {
    struct monster *monster = self->monster;
    if (wanted == monster->extra_state) return;
    if (monster->extra_state == NO_EXTRA_STATE) {
        run_brain(self, true, TYD_NO_STATE);
    } else {
        call_extra(self, monster->extra_state, RUN_EXIT);
    }
    monster->extra_state = wanted;
    monster->machine.since = tyd_now(self->ctx);
    if (wanted != NO_EXTRA_STATE) call_extra(self, wanted, RUN_ENTER);
}

static int wanted_extra(decision *self) {
    if (monster_is_in(self->monster, TYD_STATE_RETURN) || melee_is_leashed(&self->mind))
        return NO_EXTRA_STATE;
    for (int i = 0; (size_t)i < self->mind.row->states.count; i++) {
        if (call_extra(self, i, ASK_WHEN)) return i;
    }
    return NO_EXTRA_STATE;
}

/* A return ends the fight, and leaves it free to notice those that it sees once it is home. */
static void conclude(decision *self, bool was_returning) {
    struct monster *monster = self->monster;
    if (self->has_returned) threat_clear(self->ctx, monster);
    if (!(was_returning || self->has_returned) || monster_is_in(monster, TYD_STATE_RETURN)) return;
    threat_note_all(self->ctx, monster);
}

void decide(tyd_ctx *ctx, struct monster *monster, commands *out) {
    threat_review(ctx, monster);
    if (monster->target && zone_has_obstacles(monster->fighter.body.zone))
        threat_review_way(ctx, monster);
    decision self;
    perceive(&self, ctx, monster, out);
    bool was_returning = self.is_returning;
    bool is_overdue = was_returning && self.mind.time_in_state >= RETURN_PATIENCE;
    const tyd_unit *unit = self.mind.unit;
    if ((unit->buffs.traits & TRAIT_STUN || unit_must_stand(unit)) && !is_overdue) return;
    monster->think_at = TYD_FOREVER;
    int before = monster->extra_state;
    switch_extra(&self, wanted_extra(&self));
    if (monster->extra_state != NO_EXTRA_STATE) {
        call_extra(&self, monster->extra_state, RUN_EXECUTE);
        return;
    }
    if (before != NO_EXTRA_STATE)
        run_brain(&self, true, self.mind.target.bits ? TYD_STATE_CHASE : TYD_STATE_RETURN);
    run_brain(&self, false, 0);
    conclude(&self, was_returning);
}

void decide_forced(tyd_ctx *ctx, struct monster *monster, size_t state, commands *out) {
    monster->era++;
    decision self;
    perceive(&self, ctx, monster, out);
    switch_extra(&self, NO_EXTRA_STATE);
    run_brain(&self, true, state);
}

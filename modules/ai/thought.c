/* Shows a brain what its monster perceives, and takes its commands. */
#include "ai/thought.h"

#include <string.h>

#include "ai/brain.h"
#include "ai/melee.h"
#include "ai/reach.h"
#include "ai/threat.h"
#include "buff/buff.h"
#include "zone/movement.h"

enum { BRAINS_COMMANDS_MAX = 16 };

#define REST_MIN TYD_SEC(1)
#define REST_SPREAD TYD_SEC(3)

typedef struct {
    tyd_mind mind;
    tyd_ctx *ctx;
    struct monster *monster;
    commands *out;
    uint32_t given; /* by the brain */
    bool has_turned;
    bool is_returning;
    bool has_returned; /* it has entered TYD_STATE_RETURN */
} thought;

static thought *thought_of(tyd_mind *mind) {
    return CONTAINER_OF(mind, thought, mind);
}

static void lose_target(tyd_mind *mind) {
    mind->target.bits = 0;
    mind->target_unit = NULL;
    mind->is_in_range = false;
}

static ALWAYS_INLINE void aim(tyd_mind *mind, const struct body *foe, tyd_time now) {
    mind->target = foe->unit->id;
    mind->target_unit = foe->unit;
    mind->target_at = body_position(foe, now);
    mind->is_in_range = is_within(mind->at, mind->target_at, mind->row->attack_range);
}

static void perceive(thought *self, tyd_ctx *ctx, struct monster *monster, commands *out) {
    const struct body *body = &monster->fighter.body;
    tyd_time now = tyd_now(ctx);
    *self = (thought){.ctx = ctx,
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
    aim(&self->mind, &monster->target->foe->body, now);
    if (self->mind.is_in_range || monster->grudge_count < 2 || !monster_is_held(monster)) return;
    const struct grudge *nearby = threat_highest_in_reach(monster, now);
    if (nearby) aim(&self->mind, &nearby->foe->body, now);
}

static void push(thought *self, command added) {
    bool is_brains = added.kind != DO_STATE && added.kind != DO_GIVE_UP && added.kind != DO_RECOVER;
    if (is_brains && self->given++ >= BRAINS_COMMANDS_MAX) return;
    if (self->out->count < COMMANDS_MAX) self->out->items[self->out->count++] = added;
}

static term term_for(const thought *self, const char *name) {
    return glossary_add(&self->mind.unit->buffs.core->names, span_of(name ? name : ""));
}

void mind_command(tyd_mind *mind, command_kind kind) {
    push(thought_of(mind), (command){.kind = kind});
}

void tyd_mind_walk(tyd_mind *mind, tyd_point to, double within) {
    thought *self = thought_of(mind);
    const struct body *body = &self->monster->fighter.body;
    double edge = body->zone->def.half_size;
    if (isnan(to.x) || isnan(to.y) || !(within >= 0)) return;
    to = (tyd_point){MIN(MAX(to.x, -edge), edge), MIN(MAX(to.y, -edge), edge)};
    if (is_within(mind->at, to, within)) {
        tyd_mind_halt(mind);
    } else if (self->has_turned || !mind->is_moving || !points_match(body->goal, to) ||
               body->goal_slack != within) {
        push(self, (command){.kind = DO_WALK, .to = to, .within = within});
        mind->is_moving = self->has_turned = true;
    }
}

void tyd_mind_halt(tyd_mind *mind) {
    if (mind->is_moving) mind_command(mind, DO_HALT);
    mind->is_moving = false;
}

void tyd_mind_hit(tyd_mind *mind) {
    if (!mind->is_ready || !mind->is_in_range) return;
    push(thought_of(mind), (command){.kind = DO_HIT, .on = mind->target});
    mind->is_ready = false;
}

void tyd_mind_cast(tyd_mind *mind, const char *buff, tyd_actor on) {
    term name = mind->is_ready ? term_for(thought_of(mind), buff) : NO_TERM;
    if (name == NO_TERM) return;
    push(thought_of(mind), (command){.kind = DO_CAST, .number = name, .on = on});
    mind->is_ready = false;
}

void tyd_mind_send(tyd_mind *mind, uint16_t opcode, uint64_t body) {
    push(thought_of(mind), (command){.kind = DO_SEND, .number = opcode, .body = body});
}

void tyd_mind_think_in(tyd_mind *mind, tyd_duration delay) {
    thought *self = thought_of(mind);
    tyd_time at = time_plus(tyd_now(self->ctx), MAX(delay, TYD_NEXT_TICK));
    self->monster->think_at = MIN(self->monster->think_at, at);
}

static void recover(thought *self) {
    const struct monster *monster = self->monster;
    mind_command(&self->mind, DO_RECOVER);
    if (monster->memory)
        memset(monster->memory, 0,
               brain_of(&tyd_export_at(self->ctx, monster->brain)->def).memory_size);
}

static void on_change(tyd_ctx *ctx, void *subject, const char *state) {
    thought *self = thought_of(subject);
    struct monster *monster = self->monster;
    if (self->is_returning && !monster_is_in(monster, TYD_STATE_DEAD)) recover(self);
    self->is_returning = monster_is_in(monster, TYD_STATE_RETURN);
    push(self, (command){.kind = DO_STATE, .number = term_for(self, state)});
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
static void run_brain(thought *self, bool is_forced, size_t state) {
    struct monster *monster = self->monster;
    const tyd_export *brain = tyd_export_at(self->ctx, monster->brain);
    tyd_machine_def def = brain_machine(&brain->def);
    def.on_change = on_change;
    self->mind.memory = monster->memory;
    tyd_scope outer = tyd_module_enter(self->ctx, brain->module);
    if (is_forced) {
        tyd_machine_go(self->ctx, &def, &monster->machine, &self->mind, state);
    } else {
        tyd_machine_step(self->ctx, &def, &monster->machine, &self->mind);
    }
    tyd_module_leave(self->ctx, outer);
    self->mind.memory = NULL;
}

typedef enum { ASK_WHEN, RUN_ENTER, RUN_EXECUTE, RUN_EXIT } extra_hook;

static bool call_extra(thought *self, int which, extra_hook hook) {
    const tyd_export *export = tyd_export_at(self->ctx, self->monster->extra_states[which]);
    tyd_extra_state_def def = extra_state_of(&export->def);
    tyd_state_hook *const hooks[] = {NULL, def.enter, def.execute, def.exit};
    if (hook == RUN_ENTER) on_change(self->ctx, &self->mind, export->def.name);
    tyd_scope outer = tyd_module_enter(self->ctx, export->module);
    bool holds = hook == ASK_WHEN && def.when(self->ctx, &self->mind);
    if (hooks[hook]) hooks[hook](self->ctx, &self->mind);
    tyd_module_leave(self->ctx, outer);
    return holds;
}

static void switch_extra(thought *self, int wanted) {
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

static int wanted_extra(thought *self) {
    if (monster_is_in(self->monster, TYD_STATE_RETURN) || melee_is_leashed(&self->mind))
        return NO_EXTRA_STATE;
    for (int i = 0; (size_t)i < self->mind.row->states.count; i++) {
        if (call_extra(self, i, ASK_WHEN)) return i;
    }
    return NO_EXTRA_STATE;
}

/* A return ends the fight, and leaves it free to notice those that it sees once it is home. */
static void conclude(thought *self, bool was_returning) {
    struct monster *monster = self->monster;
    if (self->has_returned) threat_clear(self->ctx, monster);
    if (!(was_returning || self->has_returned) || monster_is_in(monster, TYD_STATE_RETURN)) return;
    LIST_FOR_EACH (each, &monster->fighter.body.seen, struct sighting, in_watcher)
        threat_note(self->ctx, each);
}

void thought_run(tyd_ctx *ctx, struct monster *monster, commands *out) {
    threat_review(ctx, monster);
    thought self;
    perceive(&self, ctx, monster, out);
    bool was_returning = monster_is_in(monster, TYD_STATE_RETURN);
    bool is_overdue = was_returning && self.mind.time_in_state >= RETURN_PATIENCE;
    if (self.mind.unit->buffs.traits & TRAIT_STUN && !is_overdue) return;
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

void thought_force(tyd_ctx *ctx, struct monster *monster, size_t state, commands *out) {
    monster->era++;
    thought self;
    perceive(&self, ctx, monster, out);
    if (monster->extra_state != NO_EXTRA_STATE) switch_extra(&self, NO_EXTRA_STATE);
    run_brain(&self, true, state);
}

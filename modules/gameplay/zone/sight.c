/* Has bodies look as they move, or in the crowd's turns. */
#include "zone/sight.h"

#include "zone/look.h"
#include "zone/population.h"
#include "zone/sightings.h"

/* The work that one body's sight may take in a step. The crowd has as much again for SPARE_BODIES,
 * so a small one is never late. */
enum { WORK_PER_STEP = 512, SPARE_BODIES = 128, ROUNDS_PER_STEP = 10 };

static void join_crowd(struct body *body) {
    if (body_is_crowded(body)) return;
    list_append(&body->zone->crowd.bodies, &body->in_crowd);
    body->zone->crowd.count++;
}

static void leave_crowd(struct body *body) {
    body->zone->crowd.count -= body_is_crowded(body);
    list_remove(&body->in_crowd);
}

/* Returns the work that it took. */
static int64_t look(tyd_ctx *ctx, struct body *body) {
    uint32_t changes = body->zone->changes; /* the look may give a monster a target */
    look_cost cost = body_look(ctx, body, join_crowd);
    body->looked_at = changes - cost.is_unfinished;
    if (cost.upkeep > WORK_PER_STEP || cost.is_unfinished || body_sees_its_limit(body)) {
        join_crowd(body);
    } else if (cost.upkeep < WORK_PER_STEP * 3 / 4) {
        leave_crowd(body);
    }
    sightings_set_in_turns(body, body_is_crowded(body));
    population_refile(&body->zone->sides[body->side], body);
    return cost.work;
}

/* Whether the crowd's turns will come. */
static bool rouse(tyd_ctx *ctx, struct zone *zone) {
    zone->crowd.idle_turns = 0;
    return zone->crowd.count > 0 && zone->role == ROLE_ZONE &&
           pulse_rouse(ctx, &zone->crowd.pulse, zone->id, OP_CROWD_TURN);
}

void sight_move(struct body *body, tyd_point to) {
    struct zone *zone = body->zone;
    /* After a jump all that it has seen is out of date, so it does not wait for its turn. */
    if (body->is_teleporting && !is_within(body->place.at, to, zone->def.cell_size / 2))
        leave_crowd(body);
    if (!body_is_crowded(body)) {
        look_prefetch(body);
        zone->observer->prefetch(body);
    }
    grid_move(&zone->sides[body->side].tiers[body->tier].grid, &body->place, to);
}

void sight_update(tyd_ctx *ctx, struct body *body) {
    body->zone->changes++;
    if (body_is_crowded(body) && rouse(ctx, body->zone)) return;
    look(ctx, body);
    rouse(ctx, body->zone);
}

void sight_hasten(tyd_ctx *ctx, struct body *body) {
    if (!body->zone) return;
    body->zone->changes++; /* a monster's former target may now give it up */
    rouse(ctx, body->zone);
    if (!body_is_crowded(body) || body->turns_to_wait > 0) return;
    body->turns_to_wait = 2; /* this one and its next, or it could take all the others' */
    list_remove(&body->in_crowd);
    list_append(body->zone->crowd.bodies.next, &body->in_crowd);
}

void sight_leave(tyd_ctx *ctx, struct body *body) {
    leave_crowd(body);
    sightings_end_all(ctx, body);
    body->looks_in_turns = false;
    body->mark = 0; /* each zone counts its own looks */
    body->zone->changes++;
    rouse(ctx, body->zone);
}

/* Each body has a turn in each step, or less often if they are dear. */
static void take_turns(tyd_ctx *ctx, struct zone *zone) {
    struct crowd *self = &zone->crowd;
    int64_t budget = (int64_t)(self->count + SPARE_BODIES) * WORK_PER_STEP / ROUNDS_PER_STEP;
    self->credit = MIN(self->credit, 0) + budget;
    self->turns = self->turns % ROUNDS_PER_STEP + self->count;
    for (; self->turns >= ROUNDS_PER_STEP && self->credit > 0 && self->count > 0;
         self->turns -= ROUNDS_PER_STEP) {
        struct body *body = LIST_FIRST(&self->bodies, struct body, in_crowd);
        list_remove(&body->in_crowd);
        list_append(&self->bodies, &body->in_crowd);
        if (body->turns_to_wait > 0) body->turns_to_wait--;
        bool is_current = body->looked_at == zone->changes;
        self->idle_turns = is_current ? self->idle_turns + 1 : 0;
        if (!is_current) self->credit -= look(ctx, body);
    }
}

tyd_status sight_on_crowd_turn(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct zone *zone = state;
    struct crowd *self = &zone->crowd;
    tyd_timer_def def = {.every = MAX(zone->def.step / ROUNDS_PER_STEP, TYD_MS(1)),
                         .opcode = OP_CROWD_TURN,
                         .label = "crowd"};
    if (!self->pulse.timer.bits) return pulse_start(ctx, &self->pulse, &def);
    take_turns(ctx, zone);
    if (self->idle_turns >= self->count) pulse_stop(ctx, &self->pulse);
    return TYD_OK;
}

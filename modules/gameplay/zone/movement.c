/* Plans a body's legs, and takes its steps. */
#include "zone/movement.h"

#include <tickyard/timer.h>

#include "common/defs.h"
#include "unit/stats.h"
#include "zone/sight.h"

/* A fast body may pass several waypoints in one step. */
enum { LEGS_PER_STEP = 16 };

static double speed_of(const tyd_unit *unit) {
    return unit->buffs.traits & (TRAIT_STUN | TRAIT_ROOT)
               ? 0
               : tyd_fixed_to_double(MAX(stat_value(unit, SYMBOL_SPEED), 0));
}

static bool ask_pathfinder(tyd_ctx *ctx, const struct body *self, tyd_point from, tyd_point goal,
                           tyd_point *waypoint) {
    const struct zone *zone = self->zone;
    const tyd_export *export = tyd_export_at(ctx, zone->pathfinder);
    tyd_pathfinder_def def = EXPORT_VALUE(tyd_pathfinder_def, &export->def);
    tyd_path_query query = {zone->id, zone->def.map, self->unit->id, from, goal, export->def.name};
    tyd_scope outer = tyd_module_enter(ctx, export->module);
    bool has_way = def.next && def.next(ctx, &query, waypoint);
    tyd_module_leave(ctx, outer);
    return has_way && is_inside(*waypoint, zone->def.half_size) && !points_match(*waypoint, from);
}

bool body_has_way(tyd_ctx *ctx, const struct body *self, tyd_point goal) {
    tyd_point waypoint = goal;
    return self->zone->pathfinder == NO_PATHFINDER ||
           ask_pathfinder(ctx, self, body_position(self, tyd_now(ctx)), goal, &waypoint);
}

static void time_leg(struct leg *leg, tyd_point from, tyd_time began, double speed) {
    double seconds = speed > 0 ? distance(from, leg->to) / speed : INFINITY;
    leg->from = from;
    leg->began = began;
    leg->speed = speed;
    leg->ends = seconds < 1e9 ? began + (tyd_duration)ceil(seconds * 1e9) : TYD_FOREVER;
}

/* False if it is there already, or has no way. */
static bool plan_leg(tyd_ctx *ctx, struct body *self, tyd_point from, tyd_time began) {
    if (is_within(from, self->goal, self->goal_slack)) return false;
    tyd_point to = self->goal;
    if (self->zone->pathfinder != NO_PATHFINDER &&
        !ask_pathfinder(ctx, self, from, self->goal, &to))
        return false;
    self->leg.is_last = points_match(to, self->goal);
    bool stops_short = self->leg.is_last && self->goal_slack > 0;
    self->leg.to =
        stops_short ? point_between(to, from, self->goal_slack / distance(from, to)) : to;
    time_leg(&self->leg, from, began, speed_of(self->unit));
    return true;
}

/* Where it is now, after any legs that have ended. `*has_turned` is set if one has. */
static tyd_point advance(tyd_ctx *ctx, struct body *self, bool *has_turned) {
    tyd_time now = tyd_now(ctx);
    for (int legs = 0; self->is_moving && self->leg.ends <= now && legs < LEGS_PER_STEP; legs++) {
        tyd_point end = self->leg.to;
        *has_turned = true;
        self->is_moving = !self->leg.is_last && plan_leg(ctx, self, end, self->leg.ends);
        if (!self->is_moving) return end;
    }
    return body_position(self, now);
}

static void set_timer(tyd_ctx *ctx, struct body *self) {
    if (self->is_moving && self->leg.ends != TYD_FOREVER) {
        tyd_duration after =
            MIN(MAX(self->leg.ends - tyd_now(ctx), TYD_NEXT_TICK), self->zone->def.step);
        if (tyd_timer_rearm(ctx, self->step_timer, after) == TYD_OK) return;
        tyd_timer_def def = {.after = after,
                             .opcode = OP_STEP,
                             .body = tyd_bytes_of(&self, sizeof(void *)),
                             .label = "move",
                             .prefetch = self->owner_size};
        self->is_moving = tyd_timer_start(ctx, &def, &self->step_timer) == TYD_OK;
    } else if (self->step_timer.bits) {
        tyd_timer_cancel(ctx, self->step_timer);
        self->step_timer.bits = 0;
    }
}

/* Every change of place or course ends here. */
static void settle(tyd_ctx *ctx, struct body *self, tyd_point at, bool is_news) {
    sight_move(self, at);
    set_timer(ctx, self);
    if (is_news && unit_is_heard(ctx, self->unit, TYD_UNIT_MOVED)) {
        tyd_fixed speed = self->is_moving ? (tyd_fixed)(self->leg.speed * 1000 + 0.5) : 0;
        unit_announce(ctx, self->unit, &(tyd_unit_event){.event = TYD_UNIT_MOVED, .amount = speed});
    }
    sight_update(ctx, self);
    self->zone->observer->moved(ctx, self);
}

void body_walk(tyd_ctx *ctx, struct body *self, tyd_point goal, double slack) {
    bool was_moving = self->is_moving;
    tyd_point at = advance(ctx, self, &(bool){false});
    self->goal = goal;
    self->goal_slack = slack;
    self->is_moving = !self->unit->buffs.is_dead && plan_leg(ctx, self, at, tyd_now(ctx));
    if (was_moving || self->is_moving) settle(ctx, self, at, true);
}

void body_teleport(tyd_ctx *ctx, struct body *self, tyd_point to) {
    self->is_moving = false;
    settle(ctx, self, to, true);
}

void body_halt(tyd_ctx *ctx, struct body *self) {
    if (self->is_moving) body_teleport(ctx, self, advance(ctx, self, &(bool){false}));
}

void body_follow_speed(tyd_ctx *ctx, struct body *self) {
    double speed = self->is_moving ? speed_of(self->unit) : self->leg.speed;
    if (speed == self->leg.speed) return;
    tyd_point at = advance(ctx, self, &(bool){false});
    time_leg(&self->leg, at, tyd_now(ctx), speed);
    settle(ctx, self, at, true);
}

tyd_status body_on_step(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct body *self = ((tyd_unit *)state)->body;
    self->step_timer.bits = 0;
    if (!self->zone) return TYD_OK;
    bool has_turned = false;
    tyd_point at = advance(ctx, self, &has_turned);
    settle(ctx, self, at, has_turned);
    return TYD_OK;
}

void body_locate(const tyd_unit *unit, tyd_unit_event *event) {
    if (!unit->body->zone) return;
    event->zone = unit->body->zone->id;
    event->position = body_position(unit->body, event->time);
    event->heading_for = tyd_unit_heading_for(unit);
}

tyd_actor tyd_unit_zone(const tyd_unit *unit) {
    return unit && unit->body && unit->body->zone ? unit->body->zone->id : (tyd_actor){0};
}

tyd_point tyd_unit_position(const tyd_ctx *ctx, const tyd_unit *unit) {
    return tyd_unit_zone(unit).bits ? body_position(unit->body, tyd_now(ctx)) : (tyd_point){0, 0};
}

tyd_point tyd_unit_heading_for(const tyd_unit *unit) {
    if (!tyd_unit_zone(unit).bits) return (tyd_point){0, 0};
    return unit->body->is_moving ? unit->body->leg.to : unit->body->place.at;
}

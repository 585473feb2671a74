/* Plans a body's legs, and takes its steps. */
#include "zone/movement.h"

#include <tickyard/timer.h>

#include "unit/stats.h"
#include "zone/pathfinder.h"
#include "zone/sight.h"

/* A fast body may pass several waypoints in one step. */
enum { LEGS_PER_STEP = 16 };

static double speed_of(const tyd_unit *unit) {
    return unit->buffs.traits & (TRAIT_STUN | TRAIT_ROOT)
               ? 0
               : tyd_fixed_to_double(MAX(stat_value(unit, SYMBOL_SPEED), 0));
}

static void time_leg(struct leg *leg, tyd_point from, tyd_time began, double speed) {
    double seconds = speed > 0 ? distance(from, leg->to) / speed : INFINITY;
    leg->from = from;
    leg->began = began;
    leg->speed = speed;
    leg->ends = seconds < 1e9 ? began + (tyd_duration)ceil(seconds * 1e9) : TYD_FOREVER;
}

/* One that waits for its path is on a leg that goes nowhere, at no speed. */
static NOINLINE bool plan_on_level(tyd_ctx *ctx, struct body *self, tyd_point from,
                                   tyd_time began) {
    self->leg.to = from;
    self->leg.is_last = false;
    route_progress progress =
        route_follow(ctx, self->route, (spot){from, self->height}, &self->leg.to);
    time_leg(&self->leg, from, began, progress == ROUTE_GOES_ON ? speed_of(self->unit) : 0);
    if (progress == ROUTE_HAS_ENDED) route_forget(ctx, self->route);
    return progress != ROUTE_HAS_ENDED;
}

/* False if it is there already, or has no way. */
static bool plan_leg(tyd_ctx *ctx, struct body *self, tyd_point from, tyd_time began) {
    if (UNLIKELY(self->route)) return plan_on_level(ctx, self, from, began);
    if (is_within(from, self->goal, self->goal_slack)) return false;
    tyd_point to = self->goal;
    if (self->zone->pathfinder != NO_PATHFINDER &&
        !pathfinder_next(ctx, self, from, self->goal, &to))
        return false;
    self->leg.is_last = points_match(to, self->goal);
    bool stops_short = self->leg.is_last && self->goal_slack > 0;
    self->leg.to =
        stops_short ? point_between(to, from, self->goal_slack / distance(from, to)) : to;
    time_leg(&self->leg, from, began, speed_of(self->unit));
    return true;
}

/* Where it is now, after any legs that have ended. `*has_turned` is set if one has. Its height is
 * brought up to date. */
static tyd_point advance(tyd_ctx *ctx, struct body *self, bool *has_turned) {
    tyd_time now = tyd_now(ctx);
    for (int legs = 0; self->is_moving && self->leg.ends <= now && legs < LEGS_PER_STEP; legs++) {
        tyd_point end = self->leg.to;
        *has_turned = true;
        self->height = body_height_ahead(self);
        self->is_moving = !self->leg.is_last && plan_leg(ctx, self, end, self->leg.ends);
        if (!self->is_moving || self->leg.ends == TYD_FOREVER) return end;
    }
    self->height = body_height(self, now);
    return body_position(self, now);
}

static tyd_time next_need(const struct body *self, tyd_time now) {
    if (!body_waits_for_path(self)) return self->leg.ends;
    return seeker_is_first(&self->route->seeker) ? now : now + self->zone->def.step;
}

static void set_timer(tyd_ctx *ctx, struct body *self) {
    tyd_time now = tyd_now(ctx), needed = self->is_moving ? next_need(self, now) : TYD_FOREVER;
    if (needed != TYD_FOREVER) {
        tyd_duration after = MIN(MAX(needed - now, TYD_NEXT_TICK), self->zone->def.step);
        if (tyd_timer_rearm(ctx, self->step_timer, after) == TYD_OK) return;
        tyd_timer_def def = {.after = after,
                             .opcode = OP_STEP,
                             .body = tyd_bytes_of(&self, sizeof(void *)),
                             .label = "move",
                             .prefetch = self->owner_size};
        self->is_moving = tyd_timer_start(ctx, &def, &self->step_timer) == TYD_OK;
        if (!self->is_moving && self->route) route_forget(ctx, self->route);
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

void body_walk(tyd_ctx *ctx, struct body *self, spot goal, double slack) {
    bool was_moving = self->is_moving;
    tyd_point at = advance(ctx, self, &(bool){false});
    self->goal = goal.at;
    self->goal_slack = slack;
    if (self->route) route_aim(ctx, self->route, (spot){at, self->height}, goal, slack);
    self->is_moving = !self->unit->buffs.is_dead && plan_leg(ctx, self, at, tyd_now(ctx));
    if (was_moving || self->is_moving) settle(ctx, self, at, true);
}

static void stop_at(tyd_ctx *ctx, struct body *self, tyd_point at) {
    self->is_moving = false;
    if (self->route) route_forget(ctx, self->route);
    settle(ctx, self, at, true);
}

void body_teleport(tyd_ctx *ctx, struct body *self, spot to) {
    to = zone_place(self->zone, to, body_height(self, tyd_now(ctx)));
    self->height = to.height;
    self->is_teleporting = true;
    stop_at(ctx, self, to.at);
    self->is_teleporting = false;
}

void body_halt(tyd_ctx *ctx, struct body *self) {
    if (self->is_moving) stop_at(ctx, self, advance(ctx, self, &(bool){false}));
}

void body_follow_speed(tyd_ctx *ctx, struct body *self) {
    double speed = self->is_moving ? speed_of(self->unit) : self->leg.speed;
    if (speed == self->leg.speed || body_waits_for_path(self)) return;
    tyd_point at = advance(ctx, self, &(bool){false});
    if (self->route) self->route->from_height = self->height;
    time_leg(&self->leg, at, tyd_now(ctx), body_waits_for_path(self) ? 0 : speed);
    settle(ctx, self, at, true);
}

static void go_on_searching(tyd_ctx *ctx, struct body *self) {
    self->is_moving = plan_leg(ctx, self, self->place.at, tyd_now(ctx));
    if (body_waits_for_path(self)) {
        set_timer(ctx, self);
    } else {
        settle(ctx, self, self->place.at, true);
    }
}

tyd_status body_on_search(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct body *self = ((tyd_unit *)state)->body;
    if (self && body_waits_for_path(self)) go_on_searching(ctx, self);
    return TYD_OK;
}

tyd_status body_on_step(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct body *self = ((tyd_unit *)state)->body;
    self->step_timer.bits = 0;
    if (!self->zone || body_waits_for_path(self)) return body_on_search(ctx, state, msg);
    bool has_turned = false;
    tyd_point at = advance(ctx, self, &has_turned);
    settle(ctx, self, at, has_turned);
    return TYD_OK;
}

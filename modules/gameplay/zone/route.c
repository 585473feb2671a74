/* Decides when to search, and cuts a path into legs. */
#include "zone/route.h"

/* A chase keeps its path until the quarry has moved by this share of the distance to it. */
#define DRIFT_SHARE 0.1

struct route *route_create(struct searches *searches, const struct level *level, tyd_actor unit) {
    struct route *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (struct route){.seeker = {.searches = searches, .level = level, .unit = unit}};
    list_init(&self->seeker.in_queue);
    return self;
}

void route_forget(tyd_ctx *ctx, struct route *self) {
    if (seeker_waits(&self->seeker)) seeker_give_up(ctx, &self->seeker);
    self->has_path = self->path.is_cut = false;
    self->path.count = self->next = 0;
}

void route_destroy(tyd_ctx *ctx, struct route *self) {
    if (!self) return;
    route_forget(ctx, self);
    free(self->path.spots);
    free(self);
}

static bool spots_are_near(spot a, spot b, double radius) {
    bool is_one_floor = isnan(a.height) ? isnan(b.height) : fabs(a.height - b.height) <= 1;
    return is_one_floor && squared_distance(a.at, b.at) <= radius * radius;
}

void route_aim(tyd_ctx *ctx, struct route *self, spot from, spot goal, double slack) {
    self->goal = goal;
    self->slack = slack;
    if (spots_are_near(self->sought, goal,
                       slack > 0 ? DRIFT_SHARE * distance(from.at, goal.at) : 0))
        return;
    /* One that waits keeps its place, or a stream of orders would keep it at the back. */
    self->seeker.has_tried = false;
    if (self->has_path || self->seeker.has_begun) route_forget(ctx, self);
}

static bool has_arrived(const struct route *self, spot at) {
    return level_is_in_reach(self->seeker.level, at, self->goal, self->slack);
}

/* Where a leg first comes within the slack of its goal, if that is in plain view from there. */
static spot stop_short(const struct route *self, spot from, spot to) {
    if (self->slack == 0 || !is_within(to.at, self->goal.at, self->slack)) return to;
    tyd_point along = {to.at.x - from.at.x, to.at.y - from.at.y}, goal = self->goal.at;
    double squared_length = squared_distance(from.at, to.at);
    double nearest =
        ((goal.x - from.at.x) * along.x + (goal.y - from.at.y) * along.y) / squared_length;
    double spare =
        self->slack * self->slack - squared_distance(point_between(from.at, to.at, nearest), goal);
    double share = nearest - sqrt(MAX(spare, 0) / squared_length);
    spot sooner = {point_between(from.at, to.at, share),
                   from.height + (to.height - from.height) * share};
    return share > 0 && share < 1 && has_arrived(self, sooner) ? sooner : to;
}

static bool has_leg_from(struct route *self, spot from) {
    while (self->next < self->path.count && points_match(self->path.spots[self->next].at, from.at))
        self->next++;
    return self->next < self->path.count;
}

route_progress route_follow(tyd_ctx *ctx, struct route *self, spot from, tyd_point *to) {
    self->from_height = self->to_height = from.height;
    if (has_arrived(self, from)) return ROUTE_HAS_ENDED;
    for (bool is_fresh = false; !has_leg_from(self, from); is_fresh = true) {
        bool is_outdated = !spots_are_near(self->sought, self->goal, 0);
        if (self->has_path && !is_outdated && (is_fresh || !self->path.is_cut))
            return ROUTE_HAS_ENDED;
        if (self->has_path) route_forget(ctx, self);
        if (!self->seeker.has_begun) self->sought = self->goal;
        self->has_path = seeker_search(ctx, &self->seeker, from, self->sought, &self->path);
        if (!self->has_path) return ROUTE_WAITS;
    }
    spot end = stop_short(self, from, self->path.spots[self->next]);
    *to = end.at;
    self->to_height = end.height;
    return ROUTE_GOES_ON;
}

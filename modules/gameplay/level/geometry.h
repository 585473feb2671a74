/* Points and lengths. Only exact operations are used, so every machine gets the same results. */
#pragma once

#include <math.h>
#include <tickyard/zone.h>

/* What rounding may add to a distance that was meant to be exact. */
#define SLACK 1e-6

#define HALF_SIZE_USUAL 1000

static inline double squared_distance(tyd_point a, tyd_point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static inline double distance(tyd_point a, tyd_point b) {
    return sqrt(squared_distance(a, b));
}

static inline bool is_within(tyd_point a, tyd_point b, double radius) {
    return squared_distance(a, b) <= (radius + SLACK) * (radius + SLACK);
}

static inline bool points_match(tyd_point a, tyd_point b) {
    return a.x == b.x && a.y == b.y;
}

static inline tyd_point point_between(tyd_point from, tyd_point to, double share) {
    return (tyd_point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

/* False for a NaN too. */
static inline bool is_inside(tyd_point point, double half_size) {
    return fabs(point.x) <= half_size && fabs(point.y) <= half_size;
}

static inline double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

/* Its sides are parallel to the axes. */
typedef struct {
    tyd_point low;
    tyd_point high;
} box;

static inline box box_of(tyd_point a, tyd_point b) {
    return (box){{a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y},
                 {a.x < b.x ? b.x : a.x, a.y < b.y ? b.y : a.y}};
}

static inline box box_of_wall(tyd_wall wall) {
    return box_of((tyd_point){wall.x0, wall.y0}, (tyd_point){wall.x1, wall.y1});
}

static inline box box_join(box a, box b) {
    return (box){box_of(a.low, b.low).low, box_of(a.high, b.high).high};
}

static inline bool box_holds(box self, tyd_point point) {
    return point.x >= self.low.x && point.x <= self.high.x && point.y >= self.low.y &&
           point.y <= self.high.y;
}

/* Gathers a trail backwards, and smooths it in place. */
#include "level/flat/trail.h"

/* The half-width of a smoothed path, in cells. It fits through a gap of one. */
#define ROOMY 0.4

void trail_reset(struct trail *self, const struct flat *flat) {
    *self = (struct trail){.flat = flat, .points = self->points, .room = self->room};
}

void trail_free(struct trail *self) {
    free(self->points);
}

bool trail_prepend(struct trail *self, tyd_point point) {
    if (self->count == self->room) {
        size_t room = self->room ? 2 * self->room : 256;
        tyd_point *points = realloc(self->points, room * sizeof *points);
        if (!points) return false;
        self->points = points;
        self->room = room;
    }
    self->points[self->count++] = point;
    return true;
}

/* Counted from the start. */
static tyd_point *point_at(const struct trail *self, size_t index) {
    return &self->points[self->count - 1 - index];
}

/* Each end may be anywhere in its cell, and so too near to a wall for a wide line. */
static bool is_roomy(struct trail *self, size_t a, size_t b) {
    const struct flat *flat = self->flat;
    double half_width = MAX(ROOMY * flat->pitch, WALK_GAP);
    tyd_point from = *point_at(self, a), to = *point_at(self, b);
    if ((a == 0 && !flat_is_clear(flat, from, from, half_width, CELL_FREE)) ||
        (b == self->count - 1 && !flat_is_clear(flat, to, to, half_width, CELL_FREE)))
        half_width = WALK_GAP;
    self->work += LINE_COST + (int64_t)(b - a) / STEPS_PER_NODE;
    return flat_is_clear(flat, from, to, half_width, CELL_FREE);
}

/* A far point that can be walked to straight from one, found by doubling and then halving. */
static size_t furthest_from(struct trail *self, size_t from) {
    size_t good = from + 1, bad = self->count;
    while (good + 1 < bad) {
        size_t tried =
            bad == self->count ? MIN(2 * good - from, self->count - 1) : good + (bad - good) / 2;
        *(is_roomy(self, from, tried) ? &good : &bad) = tried;
    }
    return good;
}

/* That overshoots the corner that hides the rest, so this draws the turn back to it. */
static size_t draw_back(struct trail *self, size_t from, size_t turn, size_t next) {
    size_t good = turn;
    for (size_t bad = from; bad + 1 < good;) {
        size_t tried = bad + (good - bad) / 2;
        *(is_roomy(self, tried, next) ? &good : &bad) = tried;
    }
    return good == turn || is_roomy(self, from, good) ? good : turn;
}

bool trail_smooth(struct trail *self, int64_t *budget) {
    while (self->turn < self->count - 1 && self->kept <= PATH_SPOTS_MAX) {
        if (*budget <= 0) return false;
        self->work = 0;
        size_t next = furthest_from(self, self->turn);
        if (self->turn > 0) {
            self->from = draw_back(self, self->from, self->turn, next);
            *point_at(self, ++self->kept) = *point_at(self, self->from);
        }
        self->turn = next;
        *budget -= self->work;
    }
    return true;
}

void trail_add_to(const struct trail *self, struct path *path) {
    size_t turns = self->turn > 0 ? self->kept : self->count - 2;
    for (size_t i = 1; i <= turns; i++) path_add(path, (spot){*point_at(self, i), 0});
    path_add(path, (spot){self->points[0], 0});
}

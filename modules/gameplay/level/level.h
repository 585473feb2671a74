/* A level: where units can stand, walk and see. It never changes once built, so all cores share
 * it. */
#pragma once

#include <stdlib.h>
#include <tickyard/level.h>

#include "level/geometry.h"

/* A point, and by its height, which of the floors there is meant. */
typedef struct {
    tyd_point at;
    double height; /* NaN for whichever floor suits best */
} spot;

static inline spot spot_at(tyd_point at) {
    return (spot){at, NAN};
}

static inline bool is_height(double height) {
    return fabs(height) <= TYD_LENGTH_MAX;
}

/* For a definition's height, where 0 is the default. */
static inline spot spot_near(tyd_point at, double height) {
    return (spot){at, height == 0 ? NAN : height};
}

enum { PATH_SPOTS_MAX = 4096 };

/* The ends of straight lines, after the start. */
struct path {
    spot *spots;
    uint32_t count;
    uint32_t room;
    bool is_cut; /* there was no room for the rest, so search again from its end */
};

static inline void path_add(struct path *self, spot end) {
    if (self->count == self->room && self->room < PATH_SPOTS_MAX && !self->is_cut) {
        uint32_t room = self->room ? 2 * self->room : 4;
        spot *spots = (spot *)realloc(self->spots, room * sizeof *spots);
        if (spots) self->spots = spots, self->room = room;
    }
    self->is_cut |= self->count == self->room;
    if (!self->is_cut) self->spots[self->count++] = end;
}

/* The memory that a search works in. Each kind of level has its own kind, which begins so. */
struct search {
    void (*free)(struct search *self);
};

typedef enum { LEVEL_FLAT, LEVEL_MESH, LEVEL_KINDS } level_kind;

enum { OUTLINE_CORNERS_MAX = 6 };

/* An obstacle of a flat level, or a piece of a mesh's floor. */
typedef struct {
    tyd_point corners[OUTLINE_CORNERS_MAX];
    size_t count; /* 0 for nothing */
    double height;
    bool is_see_through;
} outline;

struct level;

struct level_ops {
    level_kind kind;

    /* Whether two who stand there see each other. The order does not matter. Only `b` may lack a
     * height. */
    bool (*has_line)(const struct level *self, spot a, spot b);

    /* Whether one who stands at `from` can walk to the point in a straight line. */
    bool (*has_straight_way)(const struct level *self, spot from, tyd_point to);

    /* The nearest place to stand, which is the very point if that is free. If `wanted` has no
     * height, `usual` chooses among floors. */
    spot (*place)(const struct level *self, spot wanted, double usual);

    /* The same, among the places that one who stands at `from` can walk to. If none is
     * `within` that distance of `wanted` it may give `from`, so the cost is bounded by that. */
    spot (*approach)(const struct level *self, spot from, spot wanted, double within);

    /* Starts a search for a path to that place, making or replacing `*search` if need be. It
     * leaves all long work for later. False if memory runs out. */
    bool (*begin_search)(const struct level *self, struct search **search, spot from, spot wanted);

    /* Goes on while `*budget` lasts, and takes from it its work, as nodes visited. True once it has
     * added the result to `path`. */
    bool (*resume_search)(struct search *search, int64_t *budget, struct path *path);

    /* For drawing. Start at 0, and go on with the result until that is 0. */
    size_t (*trace)(const struct level *self, size_t cursor, outline *found);

    void (*free)(struct level *self);
};

struct level {
    const struct level_ops *ops;
    tyd_level_info info;
    bool is_tiled;
    struct cached_level *cached;
};

/* Ranges are measured on the plane, which alone would let one hit up a cliff. True for a NaN. */
static inline bool heights_are_within(double a, double b, double range) {
    return !(fabs(a - b) > range + 1);
}

/* For a blow, or the end of a chase. */
static inline bool level_is_in_reach(const struct level *self, spot from, spot to, double range) {
    return is_within(from.at, to.at, range) && heights_are_within(from.height, to.height, range) &&
           self->ops->has_line(self, from, to);
}

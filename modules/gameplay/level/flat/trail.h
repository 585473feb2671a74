/* The points from a search's start to its goal, each a clear line from the one before. */
#pragma once

#include "level/flat/flat.h"

/* A check of a line costs about as much as LINE_COST visits to nodes, and so many steps along a
 * trail as much as one. */
enum { LINE_COST = 2, STEPS_PER_NODE = 16 };

/* Zero is empty. */
struct trail {
    const struct flat *flat;
    tyd_point *points; /* the goal is first */
    size_t count;
    size_t room;

    /* Of its smoothing, counted from the start. */
    size_t kept; /* turns, which replace the points after the start */
    size_t from;
    size_t turn; /* 0 until it begins */
    int64_t work;
};

void trail_reset(struct trail *self, const struct flat *flat);
void trail_free(struct trail *self);

/* False if memory runs out. */
bool trail_prepend(struct trail *self, tyd_point point);

/* Leaves out the points that a straight line can, while `*budget` lasts. True once that is done. */
bool trail_smooth(struct trail *self, int64_t *budget);

/* All but the start. */
void trail_add_to(const struct trail *self, struct path *path);

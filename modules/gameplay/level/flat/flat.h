/* A level with no heights, from walls or a Tiled map. Straight cuts divide it into cells, each
 * wholly free or wholly blocked. A map's cuts are even, and each wall adds its own four, so walls
 * are exact. */
#pragma once

#include "common/check.h"
#include "level/level.h"

/* Of two cuts that are nearer than this, one is left out. */
#define CELL_MIN 0.001

/* How far from every obstacle a unit keeps, and a line of sight. The second is less, so that a
 * unit can see from wherever it stands. Neither is 0, so nothing slips between two corners. */
#define WALK_GAP (CELL_MIN / 4)
#define SIGHT_GAP (CELL_MIN / 16)

/* The room that a unit is given when it is moved out of an obstacle or goes round a wall. */
#define MARGIN 0.5

/* A cell is one of these, or the number of its region. */
enum { CELL_OPAQUE, CELL_SEE_THROUGH, CELL_FREE };

enum { CELLS_MAX = 1 << 22, CORNERS_MAX = 1024 };

typedef struct {
    double *cuts; /* one more than the cells */
    uint32_t count;
} axis;

/* Inclusive. */
typedef struct {
    uint32_t first_column, last_column;
    uint32_t first_row, last_row;
} cell_range;

struct flat {
    struct level level;
    axis x, y;
    uint32_t *cells;     /* by column */
    cell_range *regions; /* by number, less CELL_FREE */
    double pitch;        /* of a map's cuts, or 0 with only walls */

    /* With only walls, a shortest path turns at these alone. */
    tyd_point *corners;
    uint32_t corner_count;
    uint64_t (*links)[CORNERS_MAX / 64]; /* a bit for each corner that one can walk straight to */
};

static inline const struct flat *flat_of(const struct level *level) {
    return (const struct flat *)level;
}

static inline box flat_bounds(const struct flat *self) {
    return (box){self->level.info.low, self->level.info.high};
}

static inline uint32_t flat_index(const struct flat *self, uint32_t column, uint32_t row) {
    return column * self->y.count + row;
}

/* The cell that holds a coordinate, or the nearest. */
static inline uint32_t axis_find(const axis *self, double at) {
    uint32_t first = 0;
    for (uint32_t count = self->count; count > 1; count -= count / 2)
        first += self->cuts[first + count / 2] <= at ? count / 2 : 0;
    return first;
}

static inline double axis_middle(const axis *self, uint32_t cell) {
    return (self->cuts[cell] + self->cuts[cell + 1]) / 2;
}

static inline uint32_t flat_index_at(const struct flat *self, tyd_point at) {
    return flat_index(self, axis_find(&self->x, at.x), axis_find(&self->y, at.y));
}

/* Whether a square of this half-width can slide from one to the other, over no cell below
 * `least`. */
bool flat_is_clear(const struct flat *self, tyd_point a, tyd_point b, double half_width,
                   uint32_t least);

static inline bool flat_can_walk(const struct flat *self, tyd_point a, tyd_point b) {
    return flat_is_clear(self, a, b, WALK_GAP, CELL_FREE);
}

/* As a level's operations. */
bool flat_has_line(const struct level *level, spot a, spot b);
bool flat_has_straight_way(const struct level *level, spot from, tyd_point to);
size_t flat_trace(const struct level *level, size_t cursor, outline *found);

/* A grid of square cells. Only those that hold something exist, in a hash table, so its memory
 * follows its items and not its area. A full cell is split, so a search touches few items that it
 * does not want, however close they stand. */
#pragma once

#include "level/geometry.h"

struct grid_item {
    tyd_point at;
    struct grid_item *next; /* in its bin: a cell, or a part of one */
    struct grid_item *previous;
    uint32_t count; /* of the bin, in its first item */
    uint32_t depth; /* how many splits the bin is from a cell */
};

/* Zero it, and set `cell_size`. */
struct grid {
    double cell_size;
    struct grid_cell *cells;
    size_t capacity; /* a power of two, with a cell for each item, so that no move can fail */
    size_t count;    /* of items */
};

/* So that one more can be added. False if memory runs out. */
bool grid_make_room(struct grid *self);
void grid_add(struct grid *self, struct grid_item *item, tyd_point at);
void grid_move(struct grid *self, struct grid_item *item, tyd_point at);
void grid_remove(struct grid *self, struct grid_item *item);

/* It must be empty. */
void grid_free(struct grid *self);

/* Calls `visit`, which may not change the grid, for each item within `*radius`. It begins at the
 * centre, so that a search for the nearest can lower that as it goes. */
typedef void grid_visitor(void *context, struct grid_item *item);
void grid_visit(const struct grid *self, tyd_point centre, const double *radius,
                grid_visitor *visit, void *context);

/* Brings into the cache the cells that such a visit starts with. */
void grid_prefetch(const struct grid *self, tyd_point centre, double radius);

/* Calls `remove`, which must take its item out, until the grid is empty. */
void grid_drain(struct grid *self, grid_visitor *remove, void *context);

/* For a walk in slices: visits whole cells from `first` on, up to about `count` items. Returns
 * where to go on from, or 0 at the end. Items that move meanwhile may be missed, or met twice. */
size_t grid_visit_some(const struct grid *self, size_t first, size_t count, grid_visitor *visit,
                       void *context);

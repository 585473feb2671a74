/* A grid of square cells, hashed into buckets, so that its memory follows its items and not its
 * area. */
#pragma once

#include "common/list.h"
#include "zone/geometry.h"

struct grid_item {
    list link;
    tyd_point at;
};

/* Zero it, and set `cell_size`. */
struct grid {
    double cell_size;
    list *buckets;
    size_t bucket_count; /* a power of two */
    size_t count;
};

/* So that one more can be added. False if memory runs out. */
bool grid_make_room(struct grid *self);
void grid_add(struct grid *self, struct grid_item *item, tyd_point at);
void grid_move(struct grid *self, struct grid_item *item, tyd_point at);
void grid_remove(struct grid *self, struct grid_item *item);
void grid_free(struct grid *self);

/* Calls `visit` for each item within `radius`. It may remove that item, and change nothing else. */
typedef void grid_visitor(void *context, struct grid_item *item);
void grid_visit(const struct grid *self, tyd_point centre, double radius, grid_visitor *visit,
                void *context);

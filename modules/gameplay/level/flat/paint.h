/* Cuts a flat level into cells, and blocks those that obstacles cover. */
#pragma once

#include "level/flat/flat.h"

/* Cuts `bounds` evenly and at the walls' edges, with every cell free. False if memory runs out. */
bool flat_cut(struct flat *self, box bounds, uint32_t columns, uint32_t rows, const tyd_wall *walls,
              size_t wall_count);

/* `kind` is CELL_OPAQUE or CELL_SEE_THROUGH. Each returns a measure of the work that it took. */

/* Its edges are taken to lie on the nearest cuts. */
size_t flat_paint_box(struct flat *self, box area, uint32_t kind);

size_t flat_paint_wall(struct flat *self, tyd_wall wall);

typedef struct {
    const tyd_point *points;
    size_t count;
    bool is_filled; /* or it is only the lines from each point to the next */
} shape;

/* Every cell that it covers a part of. `crossings` has room for a number for each point. */
size_t flat_paint_shape(struct flat *self, shape drawn, uint32_t kind, double *crossings);

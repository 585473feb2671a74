/* Finds the free place that is nearest to a point. That may mean a look at every cell, so it can be
 * done in slices. */
#pragma once

#include "level/flat/flat.h"

struct scan {
    const struct flat *flat;
    tyd_point wanted;
    tyd_point found; /* once it has ended */
    uint32_t region;
    cell_range range;
    uint32_t first_column, first_row; /* it spreads out from these */
    uint32_t step;
    bool goes_right, goes_left;
    int64_t cells; /* that it has looked at in this slice */
    double least;  /* the squared distance to the best cell so far */
    bool has_best;
    uint32_t column, row;
};

/* Among the places that one can walk to, as a level's `approach`. */
struct scan scan_begin(const struct flat *flat, tyd_point from, tyd_point wanted, double within);

/* Goes on while `*budget` lasts. True once it has ended. */
bool scan_resume(struct scan *self, int64_t *budget);

/* As a level's operations. */
spot flat_place(const struct level *level, spot wanted, double usual);
spot flat_approach(const struct level *level, spot from, spot wanted, double within);

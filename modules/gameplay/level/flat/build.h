/* Makes a flat level: cut it, paint it, and finish it. */
#pragma once

#include "level/flat/paint.h"
#include "level/source.h"

/* With so many even cells, and its walls painted. NULL after adding a problem. */
struct flat *flat_create(box bounds, uint32_t columns, uint32_t rows, wall_list walls, place where,
                         problems *faults);

/* Finds its regions. After adding a problem it frees it, and returns NULL. */
struct level *flat_finish(struct flat *self, place where, problems *faults);

/* All of that, for a zone with only walls. */
struct level *flat_of_walls(double half_size, wall_list walls, problems *faults);

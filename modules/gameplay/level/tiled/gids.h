/* The tiles of a layer, in each way that Tiled packs them. */
#pragma once

#include "level/tiled/tree.h"

/* Above a tile's number. The last is for hexagons. */
#define FLIPS_ACROSS (UINT32_C(1) << 31)
#define FLIPS_DOWN (UINT32_C(1) << 30)
#define FLIPS_DIAGONALLY (UINT32_C(1) << 29)
#define TILE_NUMBER ((UINT32_C(1) << 28) - 1)

/* Gives exactly `count`, by rows, from the "data" of a layer or of one of its chunks. The caller
 * frees them. NULL after adding a problem. */
uint32_t *gids_read(const cJSON *layer, const cJSON *data, size_t count, place where,
                    problems *faults);

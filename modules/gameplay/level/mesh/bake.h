/* Has Recast find where a unit can stand, in square tiles, so that memory is bounded. */
#pragma once

#include "level/mesh/solid.h"
#include "level/source.h"

/* Detour's references have 22 bits for a tile and a polygon in it. */
enum { TILES_MAX = 1024, REFERENCE_BITS = 22 };

typedef struct {
    double side; /* of a tile */
    uint32_t columns, rows;
    double tallest;        /* that a mesh may be */
    uint32_t polygons_max; /* in a tile */
} tiling;

tiling tiling_of(const struct solid *solid, const level_measures *measures);

/* Detour's data for each tile that has a floor, each after its size as a uint32_t. */
typedef struct {
    unsigned char *bytes;
    size_t size;
} baked_tiles;

/* The caller frees the bytes in any case. False after adding a problem, or with none if the
 * source's job gives up. */
bool bake(const struct solid *solid, const level_source *source, const level_measures *measures,
          baked_tiles *tiles, problems *faults);

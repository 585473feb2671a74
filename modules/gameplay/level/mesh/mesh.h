/* A level from a mesh: Detour's polygons to walk on, and the triangles themselves to block sight.
 * A zone's x and y are the mesh's x and z. */
#pragma once

#include "level/level.h"
#include "level/mesh/bake.h"

/* Takes over the solid, in any case. NULL if memory runs out. It may have no regions. */
struct level *mesh_open(struct solid solid, baked_tiles tiles, const level_measures *measures);

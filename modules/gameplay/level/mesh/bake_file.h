/* Keeps a bake on disk, under a digest of all that it follows from. */
#pragma once

#include "level/mesh/bake.h"

uint64_t bake_key(const struct solid *solid, wall_list walls, const level_measures *measures);

/* False unless the file is whole, and has that key. */
bool bake_file_read(const char *path, uint64_t key, baked_tiles *tiles);

/* A failure is only a warning. */
void bake_file_write(const char *path, uint64_t key, baked_tiles tiles, problems *faults);

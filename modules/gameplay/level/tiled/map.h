/* A Tiled map as a level. A tile is `scale` lengths wide, and the origin is its top left corner. */
#pragma once

#include "level/level.h"
#include "level/source.h"

/* As level_read, from the map's text. */
struct level *tiled_read(const level_source *source, const level_settings *settings,
                         const char *text, file_notes *files, problems *faults);

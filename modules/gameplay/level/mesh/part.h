/* Meshes need Recast and Detour, so they are a part: see common/part.h. */
#pragma once

#include "level/level.h"
#include "level/source.h"

struct mesh_part {
    /* As level_read, from the text of an OBJ file. */
    struct level *(*read)(const level_source *source, const level_settings *settings,
                          const char *text, problems *faults);
};

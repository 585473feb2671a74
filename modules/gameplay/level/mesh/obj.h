/* Reads the faces of a Wavefront OBJ file. */
#pragma once

#include "level/mesh/solid.h"
#include "level/settings.h"

enum { TRIANGLES_MAX = 1 << 21 };

/* Of the faces that have normals. */
typedef struct {
    double agreeing; /* the area whose corners go round as its normals say */
    double opposed;
} normals_tally;

/* Scales and flips them as the settings say, and adds them. False after adding a problem. */
bool obj_read(const char *text, const char *path, const level_settings *settings,
              struct solid *solid, normals_tally *tally, problems *faults);

/* How a level's file is read. They are in an optional file beside it, so that they outlast the
 * next export, and every zone and check of the level agrees on them. */
#pragma once

#include "common/input/problems.h"

#define SETTINGS_SUFFIX ".settings"

/* All but the first are in lengths, after the scale. */
typedef struct {
    double scale;  /* lengths in a tile, or in one of the mesh's units */
    double radius; /* of a unit on a mesh */
    double height;
    double climb; /* the highest step */
    double slope; /* the steepest, in degrees */
    double cell;  /* of the bake */
} level_measures;

typedef enum { UNSAID, SAID_NO, SAID_YES } answer;

typedef struct {
    level_measures measures;
    answer flip;         /* whether a mesh's faces are to be turned over */
    char blocking[1024]; /* a map's layers that block, as "a|b", or "" for the usual names */
} level_settings;

/* `text` may be NULL, for the defaults. False after adding problems. */
bool level_settings_read(level_settings *self, bool is_mesh, const char *text, const char *path,
                         problems *faults);

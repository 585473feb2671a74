/* Looks for what goes wrong in exports, which Recast would take without a word. */
#pragma once

#include "level/mesh/obj.h"

/* The solid has its tree. False after adding a problem. */
bool survey_mesh(const struct solid *solid, normals_tally tally, const level_settings *settings,
                 const char *path, problems *faults);

/* Adds the problem of a bake that has found no floor. */
void survey_lack_of_floor(const struct solid *solid, const level_measures *measures,
                          const char *path, problems *faults);

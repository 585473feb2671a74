/* What the Lua language server needs for a project. */
#pragma once

#include "gen/gen.h"

/* As gen_run. The folder for Lua, if there is one, also gets the annotations of the API. */
void annotations_generate(gen_def def, problems *faults);

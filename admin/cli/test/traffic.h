/* What a test and its server say to each other: schemas, clients' frames, and calls of actors. */
#pragma once

#include "test/stage.h"

/* Only game code can ask for the actor that has a key. */
extern const tyd_module_def finder_module;

extern const luaL_Reg traffic_functions[];

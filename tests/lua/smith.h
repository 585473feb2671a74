/* A module in C, for Lua to call and be called by. */
#pragma once

#include <tickyard/module.h>

extern const tyd_module_def smith;

/* Starts and stops a test's server, moves its clocks, and looks into it. */
#pragma once

#include "test/stage.h"

extern const luaL_Reg control_functions[];

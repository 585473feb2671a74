/* The events of units, by name. */
#pragma once

#include "load/build.h"

extern const struct lua_event unit_events[];

/* A module's `on_prepare` may block, so in a running runtime it gets a core of its own, which no
 * thread steps and nothing reaches. */
#pragma once

#include "runtime/runtime.h"

/* Runs that of the catalog's last module. It sees what the others have shared, and the cores see
 * what it shares once it has succeeded. Its status, TYD_REFUSED, TYD_TIMEOUT, TYD_NO_MEMORY. */
tyd_status stand_in_prepare(tyd_runtime *runtime, struct catalog *catalog, tyd_error *error);

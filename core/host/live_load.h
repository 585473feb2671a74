/* Adds a module to a running runtime. It goes on probation first, while each core runs its
 * `on_start`. Then the rest of it comes into force, and its services start. If either fails, it is
 * withdrawn again. */
#pragma once

#include "reload/catalog_rebuild.h"
#include "runtime/runtime.h"

/* `def` has the one build. If that is taken, even to be withdrawn, `builds` is set to NULL. */
tyd_status live_load(tyd_runtime *runtime, rebuild_def *def, bool is_trial,
                     tyd_reload_result *result, tyd_error *error);

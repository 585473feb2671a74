/* Loads a configuration's modules into a runtime, and prepares it. */
#pragma once

#include "config.h"

/* `own` is NULL, or a module of the command's, which goes last, with "game" somewhere before it.
 * False after adding problems. */
bool loading_run(tyd_runtime *runtime, const config *settings, const tyd_module_def *own,
                 problems *faults);

/* Changes the modules of a running runtime. */
#pragma once

#include "runtime/runtime.h"

/* As tyd_runtime_load, or its dry run. */
tyd_status reload_to_add(tyd_runtime *runtime, const tyd_load_def *def, bool is_trial,
                         tyd_error *error);

/* Notes for the console that these modules keep their old code, or are not loaded. */
void reload_note_refusal(tyd_runtime *runtime, const tyd_reload_def *defs, size_t count,
                         const char *fault);

/* Loads a configuration's modules into a runtime, and prepares it. */
#pragma once

#include <tickyard/table.h>

#include "config.h"

/* What a command adds to a configuration. It needs "game", which goes first unless it is named. */
typedef struct {
    const tyd_module_def *module;   /* goes last */
    const tyd_table_source *tables; /* later modules see them, but don't replace them */
    size_t table_count;
} loading_extras;

/* `extras` may be NULL. An error comes after adding problems. */
tyd_status loading_run(tyd_runtime *runtime, const config *settings, const loading_extras *extras,
                       problems *faults);

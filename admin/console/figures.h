/* Writes a core's figures as JSON. Each call fails if memory runs out. */
#pragma once

#include <tickyard/metrics.h>

#include "json.h"

bool figures_add_metric(cJSON *object, const tyd_runtime *runtime, uint32_t core, const char *name);

/* Adds "stuck": the code that has not returned, or null. */
bool figures_add_stuck(cJSON *object, const tyd_runtime *runtime, uint32_t core);

/* Lists the `limit` labels with the most live timers. */
bool figures_add_timers(cJSON *object, const tyd_runtime *runtime, uint32_t core, uint64_t limit);

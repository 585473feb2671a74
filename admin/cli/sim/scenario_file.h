/* Reads a scenario's JSON. */
#pragma once

#include "sim/scenario.h"

/* Whether an object is a scenario, and not a configuration. */
bool scenario_is_likely(const cJSON *root);

/* False after adding problems. Free it either way. */
bool scenario_read(scenario *self, const document *file, const char *text, const cJSON *root);

void scenario_free(scenario *self);

/* Checks a module's actor types, and builds their dispatch tables and routes. */
#pragma once

#include <tickyard/runtime.h>

#include "catalog/catalog.h"

/* After a failure, call types_remove. */
tyd_status types_add(struct catalog *catalog, const struct build *build, const tyd_limits *limits,
                     tyd_error *error);

/* Takes back what the latest module added. */
void types_remove(struct catalog *catalog, const struct module *module);

void type_free(struct actor_type *type);

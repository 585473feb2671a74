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

static inline bool type_has_route_slot(const struct actor_type *type) {
    return type->def.route == TYD_PER_CLIENT || type->def.route == TYD_BOUND;
}

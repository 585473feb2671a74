/* The phases that a runtime's cores go through together. Shutdown stops actors by their kind, so
 * that what one hands over in its stop hook finds a taker. */
#pragma once

#include "catalog/catalog.h"

typedef enum {
    PHASE_CREATED,
    PHASE_START_MODULES,
    PHASE_START_SERVICES,
    PHASE_RUNNING,
    PHASE_DRAIN,
    PHASE_REST_GATHERERS, /* while those that their stop hooks ask for state are still there */
    PHASE_SETTLE_ACTORS,
    PHASE_STOP_CLIENTS_ACTORS,
    PHASE_STOP_ACTORS,
    PHASE_REST_BEFORE_SERVICES,
    PHASE_SETTLE_SERVICES,
    PHASE_STOP_SERVICES,
    PHASE_REST_AFTER_SERVICES,
    PHASE_SETTLE_PERSISTENT,
    PHASE_STOP_PERSISTENT,
    PHASE_STOP_MODULES,
    PHASE_CLOSE_CLIENTS,
    PHASE_DONE,
} runtime_phase;

/* From then on its actors' timers fire no more, so that their mailboxes can be empty when they
 * stop. */
static inline runtime_phase phase_that_settles(const struct actor_type *type) {
    if (type->def.is_persistent) return PHASE_SETTLE_PERSISTENT;
    return type->def.route == TYD_SERVICE ? PHASE_SETTLE_SERVICES : PHASE_SETTLE_ACTORS;
}

static inline runtime_phase phase_that_stops(const struct actor_type *type) {
    if (type->def.is_persistent) return PHASE_STOP_PERSISTENT;
    if (type->def.route == TYD_SERVICE) return PHASE_STOP_SERVICES;
    return type->def.route == TYD_PER_CLIENT ? PHASE_STOP_CLIENTS_ACTORS : PHASE_STOP_ACTORS;
}

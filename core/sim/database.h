/* The twin of PostgreSQL: one store of entries that all nodes share, with their leases. */
#pragma once

#include "sim/state.h"

struct leases *database_open_leases(struct cluster *cluster, tyd_error *error);

/* For a store's `open_twin`. */
struct backend *database_open(void *simulation, tyd_error *error);

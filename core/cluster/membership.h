/* A node's dealings with the database: it joins, keeps its lease and its view fresh, and leaves. */
#pragma once

#include "cluster/state.h"

/* Gives the runtime its node's number. TYD_STORE_FAILED, TYD_UNSUPPORTED, TYD_LIMIT, TYD_NO_MEMORY.
 */
tyd_status membership_join(struct cluster *self, tyd_wall_time now, tyd_error *error);

/* The errand. */
tyd_time membership_serve(struct cluster *self);

/* Once the errand has ended. If this fails, the others wait for the lease to run out. */
void membership_leave(struct cluster *self);

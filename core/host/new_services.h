/* The services that a catalog has and the earlier one lacks. Each has its id and name before any
 * core runs the new code, so that all of that can find it. */
#pragma once

#include "runtime/runtime.h"

/* TYD_EXISTS if an actor has the name of one, TYD_LIMIT. */
tyd_status new_services_check(tyd_runtime *runtime, const struct catalog *earlier,
                              const struct catalog *next, tyd_error *error);

/* Has the cluster's view list those that roam. TYD_UNAVAILABLE, TYD_LIMIT. */
tyd_status new_services_list(tyd_runtime *runtime, const struct catalog *earlier,
                             const struct catalog *next, tyd_error *error);

/* Gives them their names, and `next` its births. TYD_EXISTS, TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status new_services_name(tyd_runtime *runtime, const struct catalog *earlier,
                             struct catalog *next, tyd_error *error);

/* Takes the names back, if `next` is not published after all. */
void new_services_unname(tyd_runtime *runtime, const struct catalog *earlier,
                         const struct catalog *next);

/* The steps by which a running runtime goes from one catalog to another, for a reload or a load. */
#pragma once

#include "runtime/runtime.h"

/* Refuses what the runtime can't take, and changes nothing. Unless `asks_store`, that is left to
 * the next. */
tyd_status change_check(tyd_runtime *runtime, const struct catalog *earlier,
                        const struct catalog *next, bool asks_store, tyd_error *error);

/* Readies what the new code needs: workers, accounts and the store. None of it harms the old. */
tyd_status change_provide(tyd_runtime *runtime, const struct catalog *earlier,
                          const struct catalog *next, tyd_error *error);

/* Wakes the cores, and waits until a count of their catalog_switch is 0. False if it is not within
 * that time, or a start has failed and that `ends_it`. */
bool change_await(tyd_runtime *runtime, const _Atomic uint32_t *count, tyd_duration timeout,
                  bool ends_it);

/* Waits for the cores to switch, and logs those that have not, and the actors that could not. */
tyd_reload_result change_conclude(tyd_runtime *runtime);

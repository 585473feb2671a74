/* A module's `on_review` or `on_prepare` may block, so in a running runtime it gets a core of its
 * own, which no thread steps and nothing reaches. It sees what the modules have shared. */
#pragma once

#include "runtime/runtime.h"

typedef struct stand_in stand_in;

/* Runs each `on_review` of `next`, and then, unless it is a trial, the `on_prepare` of a module
 * that `next` adds. Close `made` either way, before `next` is freed. It is NULL if there is no such
 * hook. Their status, TYD_TIMEOUT, TYD_NO_MEMORY. */
tyd_status stand_in_run(tyd_runtime *runtime, const struct catalog *earlier, struct catalog *next,
                        bool is_trial, stand_in **made, tyd_error *error);

/* Has the cores see what they have shared. Unless `next` adds a module, only its code does, so
 * publish it at once. NULL is allowed. TYD_REFUSED, TYD_TIMEOUT, TYD_NO_MEMORY. */
tyd_status stand_in_commit(stand_in *self, tyd_error *error);

void stand_in_close(stand_in *self);

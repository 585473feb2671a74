/* Runs the hooks of the extensions that a reload takes from a live actor, or gives it. They run as
 * it switches, unless one awaits: then a KIND_REFIT goes first in its mailbox, and runs them. */
#pragma once

#include "scheduler/shard.h"

/* Before the switch, on the old code. False if that must wait for a KIND_REFIT. */
bool refit_stop_parts(struct shard *shard, struct actor *actor);

/* After the switch. If a hook fails, so does the actor. */
void refit_start_parts(struct shard *shard, struct actor *actor);

/* Handles a KIND_REFIT. */
void refit_run(tyd_ctx *ctx);

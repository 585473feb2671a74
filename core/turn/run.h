/* Runs the actors that are ready. */
#pragma once

#include "scheduler/shard.h"

/* Gives actors turns until none is ready, or the step's share of messages or time is spent. */
void shard_run(struct shard *shard);

/* Runs a new actor's `on_start`, if it has one, ahead of its turn. One that may wait is left for
 * its turn. */
void shard_start_actor(struct shard *shard, struct actor *actor);

/* The context for a module's own hook. */
tyd_ctx *shard_module_context(struct shard *shard, const struct module *module, hook_kind hook);

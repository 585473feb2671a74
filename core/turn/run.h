/* Runs the actors that are ready. */
#pragma once

#include "turn/state.h"

/* Gives actors turns until none is ready, or the step's share of messages or time is spent. */
void turns_run(struct shard *shard);

/* Runs a new actor's `on_start`, if it has one, ahead of its turn. One that may wait is left for
 * its turn. */
void turn_start_early(struct shard *shard, struct actor *actor);

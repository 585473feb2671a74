/* Brings one outdated actor to its core's catalog, between two of its messages. */
#pragma once

#include "scheduler/shard.h"

/* One that is in a handler or a transaction, or is ending, stays as it is. One whose type is
 * retired stops. If it has yet to stop an extension, that is its next message. */
void actor_switch(struct shard *shard, struct actor *actor);

/* For the wiring: the same, if that takes no more than its `on_migrate` hooks. */
void actor_switch_early(struct shard *shard, struct actor *actor);

/* For one that has failed, and has run its stop hooks. False if it can't start again. */
bool actor_switch_to_restart(struct shard *shard, struct actor *actor);

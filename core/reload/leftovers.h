/* What an actor has waiting for a handler that a reload has retired or narrowed. */
#pragma once

#include "scheduler/shard.h"

/* For one that has just left `was`. Such messages go back to their senders, or if they are stored,
 * are put off. Such timers, requests and subscriptions end, and the actor gets a notice of each. */
void leftovers_drop(struct shard *shard, struct actor *actor, const struct actor_type *was);

/* Lends a core's fibers. Handlers that hold stacks may be waiting for others that need one, so part
 * of the pool is kept back. Each tier reaches half of what the tier below leaves, and the last
 * reaches all. A message is of tier 0, a stop hook of tier 1, and a call one above its caller. */
#pragma once

#include "scheduler/fiber.h"

enum { STOP_HOOK_TIER = 1 };

void fibers_init(struct shard *shard);
void fibers_free(struct shard *shard);

/* Gives the running actor a fiber, or holds it until there is one. With no memory, does neither. */
void fiber_borrow(struct shard *shard, struct actor *actor, unsigned tier);

/* Takes back a fiber that has finished. */
void fiber_return(struct shard *shard, struct actor *actor);

/* Lets an actor that is held for want of a stack into a higher tier. Any other is left alone. */
void fiber_promote(struct shard *shard, struct actor *actor, unsigned tier);

/* Takes an actor out of its queue for a stack. False if it was in none. */
bool fiber_leave_queue(struct shard *shard, struct actor *actor);

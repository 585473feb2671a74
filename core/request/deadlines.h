/* What happens when one of the runtime's own timers comes due. */
#pragma once

#include "timer/actor_timers.h"

/* Returns whether the timer's actor is now to get it as a message. */
bool deadline_pass(struct shard *shard, struct actor_timer *own, uint32_t index);

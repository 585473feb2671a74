/* The one list of a core's subsystems. Each of these goes through it. */
#pragma once

#include "runtime/runtime.h"

/* Free them even if this is false, for want of memory. The gateway comes with the reactor. */
bool subsystems_init(struct core *core, tyd_runtime *runtime, uint32_t index, uint64_t seed,
                     tyd_time now);

/* Once every core has ended. */
void subsystems_free(struct shard *shard);

/* Has each do a bounded amount of work. */
void subsystems_serve(struct shard *shard);

/* When one will next have work, short of news. */
tyd_time subsystems_deadline(struct shard *shard);

/* Whether another thread has given one work. */
bool subsystems_have_news(struct shard *shard);

/* Whether none waits for something that a drain, or this phase of shutdown, must see the end of. */
bool subsystems_are_idle(const struct shard *shard);

/* Between two steps: aborts if an invariant is broken. */
void subsystems_validate(const struct shard *shard);

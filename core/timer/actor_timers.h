/* Adds timers to actors, and ends them. */
#pragma once

#include <tickyard/timer.h>

#include "timer/state.h"

void actor_timers_init(struct actor_timers *self, struct shard *shard, tz_database *zones,
                       tyd_time now);
void actor_timers_free(struct shard *shard);
tyd_time actor_timers_deadline(struct shard *shard);
void actor_timers_validate(const struct shard *shard);

/* Starts a timer of one of the runtime's own roles. NULL if memory runs out. */
struct actor_timer *actor_timer_start_internal(struct shard *shard, struct actor *actor,
                                               uint8_t role, tyd_duration after, tyd_timer *id);

/* Adds a timer that has just started to the actor's own. */
struct actor_timer *actor_timer_adopt(struct shard *shard, struct actor *actor, struct timer *item,
                                      uint32_t index);

void actor_timer_end(struct shard *shard, struct actor_timer *own, uint32_t index);
void actor_timer_cancel(struct shard *shard, struct actor_timer *own, uint32_t index);
void actor_timers_end_all(struct shard *shard, struct actor *actor);

/* Drops the work of a timer's present firing, if it has any. */
void actor_timer_drop_job(struct shard *shard, struct actor_timer *own);

/* The memory that a timer, which may be NULL, wants in the cache for its firing. */
static inline tyd_bytes actor_timer_hint(const struct actor_timer *own) {
    return own && own->base.role == ROLE_PREFETCHING ? own->prefetch : (tyd_bytes){0};
}

/* The handler that a KIND_TIMER or KIND_REPLY is for, or NO_HANDLER if it is stale. */
uint16_t actor_timer_handler(const struct shard *shard, const struct envelope *envelope);

/* A watch is a request with no deadline, which the runtime keeps for the watched actor and answers
 * when that has stopped. */
#pragma once

#include "timer/actor_timers.h"

/* Takes a KIND_WATCH, unless it returns an error. */
tyd_status watch_receive(struct shard *shard, struct actor *actor, struct envelope *request);

/* Forgets a watch on an actor here, if it is still kept. */
void watch_withdraw(struct shard *shard, uint64_t token);

/* As a watcher's record ends: has the watched actor's core forget it too. */
void watch_give_up(struct shard *shard, const struct actor_timer *record, uint32_t index);

void watches_answer(struct shard *shard, struct actor *stopped);

/* Marks an actor as ending, and frees it from any wait. It ends in its next turn. */
#pragma once

#include "scheduler/shard.h"

/* Has the actor stop before its next message, or after those that it has now. */
void actor_stop(struct shard *shard, struct actor *actor);
void actor_retire(struct shard *shard, struct actor *actor, tyd_time patient_until);

/* Carries out a KIND_RETIRE. Before `patient_until`, open requests call it off, and with it the
 * actor's move to another node. */
void actor_take_retirement(struct shard *shard, struct actor *actor, const struct envelope *order);
bool actor_has_open_requests(const struct shard *shard, const struct actor *actor);

/* As actor_stop, for one that has an heir. Its mail is not refused, but passed on. */
void actor_rest(struct shard *shard, struct actor *actor);

/* Takes a KIND_STOP, unless it returns an error. */
tyd_status stop_receive(struct shard *shard, struct actor *actor, struct envelope *order);

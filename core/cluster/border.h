/* The cluster as one of a core's subsystems. All but the first do nothing unless it is a node's. */
#pragma once

#include "cluster/state.h"

/* False if memory runs out. */
bool border_init(struct shard *shard, struct cluster *cluster);
void border_free(struct shard *shard);

/* It comes last before the turns, since all that they handle must have come within the lease. */
void border_serve(struct shard *shard);
bool border_has_news(struct shard *shard);
tyd_time border_deadline(struct shard *shard);
bool border_is_idle(const struct shard *shard);
void border_validate(const struct shard *shard);

/* Whether its node has yet to become active, or a service of its has no node yet. */
bool border_is_cold(const struct shard *shard);

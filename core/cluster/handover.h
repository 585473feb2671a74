/* A core takes the buckets that the view gives it, and gives up those that belong elsewhere. It
 * stops their actors first, so a key has one live actor at most. */
#pragma once

#include "cluster/state.h"

/* After the core's view has changed: for all its buckets, and for one. */
void handover_follow_view(struct shard *shard);
void handover_follow(struct shard *shard, uint32_t index);

/* After a reload, which may have added or retired services. */
void handover_follow_catalog(struct shard *shard);

/* Goes on with the buckets that are closing. */
void handover_serve(struct shard *shard);
tyd_time handover_deadline(const struct shard *shard);

/* What a core sends to a node in one step goes on the link together, as the step ends. */
#pragma once

#include "cluster/state.h"

/* The node is or has been a peer. */
void outbox_put(struct shard *shard, uint32_t node, const parcel *one);
void outboxes_flush(struct shard *shard);

/* Whether a node can take more: TYD_NOT_FOUND, TYD_UNAVAILABLE, and unless `is_patient`, TYD_FULL.
 */
tyd_status outbox_check(struct shard *shard, uint32_t node, bool is_patient);

/* Whether its link has room, even if nothing gets through for now. */
bool outbox_has_room(struct shard *shard, const struct peer *peer);

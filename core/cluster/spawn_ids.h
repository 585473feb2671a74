/* A spawn returns its id at once, so each node lends every other a stock of ids for each core, and
 * replaces those that are used. */
#pragma once

#include "cluster/state.h"

/* For the wiring. */
uint32_t spawn_ids_lightest(struct shard *shard);
uint64_t spawn_ids_claim(struct shard *shard, uint32_t node, uint32_t core);

/* The rest are called under the peer's lock. */

void spawn_ids_greet(struct cluster *self, struct peer *peer);

/* Takes a PARCEL_IDS. */
void spawn_ids_hear(struct cluster *self, struct peer *peer, const parcel *ids);

/* For a KIND_SPAWN that has come. False unless its id is on loan to that node. */
bool spawn_ids_use(struct cluster *self, struct peer *peer, uint64_t id);

/* Ends the ids that it had, and forgets those that it had lent. */
void spawn_ids_reclaim(struct cluster *self, struct peer *peer);

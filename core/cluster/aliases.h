/* The keys of other nodes' persistent actors that have sent something here, so that mail can be
 * sent back to their ids. The oldest make room, at the `persistent_actors` limit. */
#pragma once

#include "cluster/state.h"

/* If memory runs out, the id is as one that has gone stale. */
void aliases_note(struct cluster *self, uint64_t id, tyd_bytes key_of_record);

/* For the wiring. */
uint64_t aliases_localize(struct shard *shard, uint64_t id);

/* This node's id for a record's key, pinned. TYD_NOT_FOUND, and the errors of directory_name. */
tyd_status aliases_pin_key(struct shard *shard, tyd_bytes key_of_record, uint64_t *id);

void aliases_free(struct cluster *self);

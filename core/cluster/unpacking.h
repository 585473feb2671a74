/* Turns parcels into envelopes again. */
#pragma once

#include "cluster/state.h"

/* To its id, or to the actor of its key or service, whose bucket is served here. */
void unpacking_deliver(struct shard *shard, const parcel *one);

/* Tells its sender that it has not been handled, or with TYD_TIMEOUT, may not have been. */
void unpacking_bounce(struct shard *shard, const parcel *one, tyd_status reason);

/* Binds the client with this id, on this core, to an actor, or if there is a key, to that. The
 * errors of naming it. */
tyd_status unpacking_bind(struct shard *shard, uint64_t id, const char *type_name, uint64_t actor,
                          tyd_bytes key_of_record, tyd_bytes condition);

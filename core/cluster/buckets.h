/* A key, or a service, has an id on every node that names it. Where its bucket is another node's,
 * what comes for that id is sent on, and while the bucket changes hands it waits.
 *
 * The former owner sends back what it has not handled. So that nothing overtakes those, a node
 * turns to the next owner only once a marker has come back behind them. */
#pragma once

#include "cluster/state.h"

/* For the wiring. */
tyd_status buckets_divert(struct shard *shard, struct envelope *envelope);
bool buckets_has_service(const struct shard *shard, uint64_t id);

/* Takes a parcel with a bucket from the inbox. True if the bucket must follow the view again. */
bool buckets_receive(struct shard *shard, const parcel *one);

/* Stops sending to a bucket's node. */
void buckets_flush(struct shard *shard, uint32_t index);

/* After its state or the view has changed: sends on what has waited. */
void buckets_release(struct shard *shard, uint32_t index);

/* Fails what has waited too long, and returns when some next will have. */
void buckets_expire(struct shard *shard);
tyd_time buckets_deadline(const struct shard *shard);

/* A draining node sends its clients on. It stops reading from one until its requests are answered,
 * offers it to another node, and tells it where that has made room for it. There it has a new id
 * and new actors of its own, with its login, its binds and its groups. */
#pragma once

#include "cluster/state.h"

/* Looks at some of the core's clients: to move them, and to keep their bound actors in memory. */
void moves_serve(struct shard *shard);
tyd_time moves_deadline(const struct shard *shard);

/* Take a PARCEL_MOVE and a PARCEL_MOVED. */
void moves_receive_offer(struct shard *shard, const parcel *offer);
void moves_receive_answer(struct shard *shard, const parcel *answer);

/* Each node tells the others which topics and groups it may have an audience for, by their hashes,
 * so that an event or a broadcast crosses only to those. */
#pragma once

#include "cluster/state.h"

/* For the wiring. */
void audiences_note(struct shard *shard, uint32_t hash, uint16_t event, uint64_t member);
void audiences_fan_out(struct shard *shard, uint32_t hash, const struct envelope *model,
                       tyd_bytes body);

/* Takes a PARCEL_AUDIENCE. */
void audiences_hear(struct cluster *self, const struct peer *peer, const parcel_head *news);

void audiences_greet(struct cluster *self, struct peer *peer);

/* Takes back the hashes that have no audience any more. */
void audiences_sweep(struct cluster *self);

/* Under its lock: tells of the events that its link had no room for, once it has. */
void audiences_tell_losses(struct cluster *self, struct peer *peer);

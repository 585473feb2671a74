/* Puts parcels on the link to a peer, where they stay until it confirms them, or dies. */
#pragma once

#include "cluster/state.h"

/* Any thread. The first is for one that holds the peer's lock. The third leaves the sending to its
 * caller. */
void link_put_locked(struct cluster *self, struct peer *peer, const parcel *one);
void link_put(struct cluster *self, struct peer *peer, const parcel *one);
void link_put_all(struct cluster *self, struct peer *peer, const buffer *parcels);
void links_put_for_all(struct cluster *self, const parcel *one);

/* Under its lock, once it has gone: ends what it has not confirmed or answered. */
void link_abandon(struct cluster *self, struct peer *peer);

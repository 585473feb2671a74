/* Hands parcels to the cores. */
#pragma once

#include "cluster/state.h"

/* Any thread. The core may not notice before inboxes_announce. */
void inbox_put(struct cluster *self, uint32_t core, const parcel *one);

/* To the core that its bucket, its address, or if it has come back, its sender is on. */
void inbox_route(struct cluster *self, const parcel *one);

void inboxes_announce(struct cluster *self);

/* Whether one is so far behind that no more should be taken from the links. */
bool inboxes_are_full(const struct cluster *self);

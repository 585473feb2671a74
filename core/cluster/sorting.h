/* Carries out the parcels that are for the node, and hands the rest to their cores. */
#pragma once

#include "cluster/state.h"

/* Under `receiving`: takes the next bytes of a peer's stream. */
void sorting_take(struct cluster *self, struct peer *peer, tyd_bytes bytes);

/* Any thread. Has the view read, if it is older. */
void cluster_hear_of_view(struct cluster *self, uint64_t version);

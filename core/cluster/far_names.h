/* Every node has a copy of all names and accounts. If two take one at once, the later claim holds,
 * and the other's actor or client ends. */
#pragma once

#include "cluster/state.h"

/* Each has a table's changes told from now on: that of names, once the services have theirs, and
 * that of accounts, once it is made. The second is false if memory runs out. */
void far_names_begin(struct cluster *self);
bool far_names_share(struct cluster *self);

void far_names_greet(struct cluster *self, struct peer *peer);
void far_names_forget(struct cluster *self, uint32_t node);

/* Takes a PARCEL_NAME, and on a core, a PARCEL_NAME_LOST. */
void far_names_hear(struct cluster *self, const parcel *news);
void far_names_receive_loss(struct shard *shard, const parcel *loss);

/* For a KIND_SPAWN from another node, which is told to free the name if this fails. So it does if
 * the order has a status already. */
tyd_status far_names_claim(struct shard *shard, const struct envelope *order, uint32_t node);

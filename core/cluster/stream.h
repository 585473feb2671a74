/* Makes a sure stream of the carrier's packets. Each says where its bytes belong, and how far its
 * sender has got with the other direction. What is not confirmed is sent again. */
#pragma once

#include "cluster/state.h"

/* The errand: sends all that is due. */
tyd_time streams_send(struct cluster *self);

/* For the carrier. */
void streams_receive(void *cluster, tyd_bytes packet);

/* For how long its own packets have been coming back to it, or 0 if they are not. */
tyd_duration streams_linked_for(const struct cluster *self);

/* The twin of NATS. */
#pragma once

#include "sim/state.h"

struct carrier *network_connect(struct cluster *cluster, tyd_error *error);

/* Hands a node the first of its packets. */
void network_deliver(tyd_sim *sim);

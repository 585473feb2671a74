/* tickyard demo --nodes: a cluster on this machine, with bots spread over its nodes. */
#pragma once

#include "keeper.h"

/* Adds a problem for each option that the nodes could not share. */
void demo_cluster_check(const keeper_def *def, problems *faults);

/* Call it before any thread starts. Returns an exit status, once all has stopped. */
int demo_cluster_run(const keeper_def *def, size_t bot_count, tyd_duration joining);

/* Steps cores, workers and nodes on one thread, in an order drawn from the seed. */
#pragma once

#include "sim/state.h"

/* Takes one of the steps that are next, in its whole cluster, unless that would be after `limit`.
 */
bool sim_step_any(tyd_sim *sim, tyd_time limit);

/* Moves the clock on, if it is behind. */
void sim_move_clock(tyd_sim *sim, tyd_time now);

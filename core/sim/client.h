/* The pretend clients of a simulation. */
#pragma once

#include "sim/state.h"

void sim_free_clients(tyd_sim *sim);

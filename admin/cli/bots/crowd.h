/* Makes a swarm behave like players, who come and go, and have busy and quiet spells. */
#pragma once

#include "bots/swarm.h"

/* Returns when the swarm is stopped. Reports the first error, and plays on. */
void crowd_play(swarm *bots);

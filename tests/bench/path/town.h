/* The level and the journeys of world.path: a town of 100 by 100, with a terrace across it. */
#pragma once

#include <tickyard/game.h>
#include <tickyard/sim.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { JOURNEY_ENDS = 32 };

typedef struct {
    char path[64];
    char bake_path[80];
    /* On the ground, along two opposite edges. There is a journey for each pair. */
    tyd_point starts[JOURNEY_ENDS];
    tyd_point goals[JOURNEY_ENDS];
} town;

/* Writes the mesh in a folder of its own, and starts a simulation that has baked it. */
tyd_sim *town_open(town *self, const tyd_module_def *module);
void town_close(town *self, tyd_sim *sim);

#ifdef __cplusplus
}
#endif

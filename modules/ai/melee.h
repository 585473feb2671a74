/* The standard states and transitions, which are all that the brain "melee" has. */
#pragma once

#include <tickyard/monster.h>

extern const tyd_machine_def melee_machine;

/* Whether a fight has drawn it too far from home, and it is free to go back. */
bool melee_is_leashed(const tyd_mind *mind);

/* Whatever holds it up for longer, it is then put back home. */
#define RETURN_PATIENCE TYD_SEC(30)

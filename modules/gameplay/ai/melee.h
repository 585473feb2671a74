/* The standard states and transitions, which are all that the brain "melee" has. */
#pragma once

#include "ai/reach.h"

extern const tyd_machine_def melee_machine;

/* Whether a fight has drawn it too far from home, and it is free to go back. */
static ALWAYS_INLINE bool melee_is_leashed(const tyd_mind *mind) {
    return UNLIKELY(!is_within(mind->at, mind->home, mind->row->leash_range)) &&
           !monster_is_held(monster_of(mind->unit->body));
}

/* Whatever holds it up for longer, it is then put back home. */
#define RETURN_PATIENCE TYD_SEC(30)

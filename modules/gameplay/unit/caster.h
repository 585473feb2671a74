/* What a unit keeps of its skills. Most units have none of this. */
#pragma once

#include <tickyard/skill.h>

#include "unit/unit.h"

struct cast {
    const tyd_skill_row *row; /* NULL for none */
    symbol name;
    tyd_actor target;
    tyd_point at;
    tyd_time began;
    tyd_time ends;
};

struct cooldown {
    symbol name;
    tyd_time began;
    tyd_time ends;
};

struct caster {
    struct cast cast;
    struct cooldown *cooldowns; /* some may be over */
    size_t cooldown_count;
    symbol phase;
};

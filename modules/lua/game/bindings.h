/* The parts of the table `tickyard` that stand for the gameplay library. */
#pragma once

#include "load/build.h"

extern const struct lua_binding brain_binding, buff_binding, effect_binding, monster_binding,
    level_binding, reader_binding, skill_binding, table_binding, unit_binding, view_binding,
    zone_binding;

/* A group is a ring of timers, linked through their plans and found by its key. */
#pragma once

#include "base/map.h"
#include "wheel/state.h"

/* False if memory runs out. */
bool group_join(map *groups, const wheel *self, timer_plan *plan, uint32_t index);
void group_leave(map *groups, const wheel *self, timer_plan *plan, uint32_t index);

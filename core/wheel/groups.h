/* A group is a ring of timers, linked through their plans and found by its key. */
#pragma once

#include "wheel/timers.h"

/* False if memory runs out. */
bool group_join(timers *self, timer_plan *plan, uint32_t index);
void group_leave(timers *self, timer_plan *plan, uint32_t index);

/* Figures of a wheel's levels, which any thread may read. */
#pragma once

#include "wheel/state.h"

/* The time that each of a level's slots covers, or TYD_FOREVER. */
static inline tyd_duration level_slot_time(const wheel *self, unsigned level) {
    tyd_duration time;
    return __builtin_mul_overflow(self->tick, INT64_C(1) << WHEEL_LEVEL_BITS * level, &time)
               ? TYD_FOREVER
               : time;
}

/* A paused timer, or one whose firing is under way, is on none. */
static inline uint64_t level_timer_count(const wheel *self, unsigned level) {
    if (level > 1) return counter_get(&self->tallies[WHEEL_SLOTS + level]);
    uint64_t current = counter_get(&self->cursor) >> WHEEL_LEVEL_BITS;
    uint64_t count = 0;
    for (unsigned ahead = level == 0 ? 0 : 2; ahead < (level == 0 ? 2 : WHEEL_SLOTS); ahead++)
        count += counter_get(&self->tallies[(current + ahead) % WHEEL_SLOTS]);
    return count;
}

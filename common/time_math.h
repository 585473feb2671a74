/* Arithmetic on time that can't overflow. */
#pragma once

#include <tickyard/base.h>

/* Saturates at TYD_FOREVER. `delay` is not negative. */
static inline tyd_time time_after(tyd_time start, tyd_duration delay) {
    tyd_time sum;
    return __builtin_add_overflow(start, delay, &sum) ? TYD_FOREVER : sum;
}

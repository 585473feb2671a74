/* The system's clocks, and arithmetic on time that can't overflow. */
#pragma once

#include <tickyard/base.h>
#include <time.h>

static inline tyd_time clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return TYD_SEC(now.tv_sec) + now.tv_nsec;
}

static inline tyd_time clock_monotonic(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec time_to_timespec(tyd_time time) {
    return (struct timespec){.tv_sec = time / TYD_SEC(1), .tv_nsec = time % TYD_SEC(1)};
}

/* Saturates at TYD_FOREVER. `delay` is not negative. */
static inline tyd_time time_after(tyd_time start, tyd_duration delay) {
    tyd_time sum;
    return __builtin_add_overflow(start, delay, &sum) ? TYD_FOREVER : sum;
}

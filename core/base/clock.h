/* The system's clocks. */
#pragma once

#include <tickyard/base.h>
#include <time.h>

#include "common/time_math.h"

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

/* Adds up the timed parts of a workload's rounds, and says when there have been enough. */
#pragma once

#include "base/clock.h"

/* No peer reads this clock, so it stays real where theirs are virtual. */
#define STOPWATCH_CLOCK CLOCK_MONOTONIC_RAW

typedef struct {
    tyd_time enough_at;
    tyd_time started_at;
    tyd_duration timed;
    uint64_t operations;
} stopwatch;

static inline tyd_time stopwatch_now(void) {
    return clock_read(STOPWATCH_CLOCK);
}

/* Wants rounds for the next `milliseconds`, their untimed parts included. */
static inline stopwatch stopwatch_for(uint64_t milliseconds) {
    stopwatch watch = {stopwatch_now() + TYD_MS((int64_t)milliseconds), 0, 0, 0};
    return watch;
}

static inline bool stopwatch_wants_more(const stopwatch *watch) {
    return watch->operations == 0 || stopwatch_now() < watch->enough_at;
}

static inline void stopwatch_start(stopwatch *watch) {
    watch->started_at = stopwatch_now();
}

static inline void stopwatch_stop(stopwatch *watch, uint64_t operations) {
    watch->timed += stopwatch_now() - watch->started_at;
    watch->operations += operations;
}

/* Nanoseconds for each operation. */
static inline double stopwatch_mean(const stopwatch *watch) {
    return (double)watch->timed / (double)watch->operations;
}

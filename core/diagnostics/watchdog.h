/* A thread that reports game code which does not return. It sleeps while every core does. */
#pragma once

#include "diagnostics/signals.h"

/* What the watchdog knows of one core. */
struct watchdog_state {
    pthread_t thread;
    struct stack_request stack_request;
    counter activity; /* the core's count when it last looked */
    counter stuck_for;
    activity_entry culprit;
    uint64_t looks; /* in a row that found the same code running */
};

struct watchdog {
    struct runtime_shared *shared;
    pthread_mutex_t
        *unloading; /* keeps code loaded. NULL if it may not signal a core for its stack */
    pthread_t thread;
    sem_t bell;
    bool is_started;
    _Atomic bool is_parked;
    _Atomic bool is_closing;
    struct watchdog_state cores[TYD_CORES_MAX];
};

/* Once each core's `thread` is filled in. Returns 0 or an errno value. */
int watchdog_start(struct watchdog *self, struct runtime_shared *shared,
                   pthread_mutex_t *unloading);

/* Before their threads are joined. */
void watchdog_stop(struct watchdog *self);

/* For a core that has said that it is awake. */
static inline void watchdog_rouse(struct watchdog *self) {
    if (atomic_load(&self->is_parked) && atomic_exchange(&self->is_parked, false))
        sem_post(&self->bell);
}

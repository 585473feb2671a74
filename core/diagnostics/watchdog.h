/* A thread that reports game code which does not return. It sleeps for as long as every core does.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <tickyard/runtime.h>

#include "scheduler/activity.h"

struct watchdog {
    pthread_t thread;
    sem_t bell;
    bool is_started;
    _Atomic bool is_parked;
    _Atomic bool is_closing;
};

/* What the watchdog knows of one core. Only it writes here. */
struct watchdog_state {
    counter activity; /* the core's count when it last looked */
    counter stuck_for;
    activity_entry culprit;
    uint64_t looks; /* in a row that found the same code running */
};

/* Once the cores have their threads. Returns 0 or an errno value. */
int watchdog_start(tyd_runtime *runtime);

/* Before their threads are joined. */
void watchdog_stop(struct watchdog *self);

/* For a core that has said that it is awake. */
static inline void watchdog_rouse(struct watchdog *self) {
    if (atomic_load(&self->is_parked) && atomic_exchange(&self->is_parked, false))
        sem_post(&self->bell);
}

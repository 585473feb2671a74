/* Looks at each core a few times within the `handler_timeout` limit. */
#include "diagnostics/watchdog.h"

#include "base/clock.h"
#include "base/thread.h"

/* Looks are counted rather than time, so a pause of the whole process blames no handler. */
enum { LOOKS_IN_TIMEOUT = 4 };

static void report(struct watchdog *self, struct shard *shard, tyd_duration duration) {
    struct watchdog_state *core = &self->cores[shard->core];
    char text[ACTIVITY_TEXT_SIZE];
    bool has_stack = self->unloading && signals_fetch_stack(core->thread, &core->stack_request);
    counter_add(&shard->metrics.limit_handler_timeout, 1);
    logger_print(&self->shared->log, logger_write, TYD_LOG_ERROR, LOG_NO_CORE,
                 "core %u is stuck: %s, has run for over %g s", shard->core,
                 activity_describe(core->culprit, text), (double)duration / TYD_SEC(1));

    /* The lock keeps its build loaded if the handler returns meanwhile. A destructor may hang. */
    if (!has_stack || !mutex_lock_until(self->unloading, clock_monotonic() + TYD_SEC(2))) return;
    stack_log(&self->shared->log, logger_write, (int)shard->core, &core->stack_request.trace);
    pthread_mutex_unlock(self->unloading);
}

static void look_at(struct watchdog *self, struct shard *shard, tyd_duration period) {
    const struct activity *activity = &shard->activity;
    struct watchdog_state *core = &self->cores[shard->core];
    uint64_t count = counter_get(&activity->count);
    activity_entry last = activity_recall(activity, 0);
    if (atomic_load(&activity->is_running) && count == counter_get(&core->activity) &&
        last.handler) {
        core->culprit = last;
        tyd_duration duration = (tyd_duration)++core->looks * period;
        if (core->looks >= LOOKS_IN_TIMEOUT) counter_set(&core->stuck_for, (uint64_t)duration);
        if (core->looks == LOOKS_IN_TIMEOUT) report(self, shard, duration);
        return;
    }
    if (core->looks >= LOOKS_IN_TIMEOUT)
        logger_print(&self->shared->log, logger_write, TYD_LOG_WARNING, LOG_NO_CORE,
                     "core %u is running again, after over %g s", shard->core,
                     (double)counter_get(&core->stuck_for) / TYD_SEC(1));
    core->looks = 0;
    counter_set(&core->stuck_for, 0);
    counter_set(&core->activity, count);
}

static bool all_are_asleep(const struct runtime_shared *shared) {
    for (uint32_t i = 0; i < shared->core_count; i++) {
        if (!atomic_load(&shared->shards[i]->bell.is_asleep)) return false;
    }
    return true;
}

static void *keep_watch(void *argument) {
    struct watchdog *self = argument;
    tyd_duration period = self->shared->limits.handler_timeout / LOOKS_IN_TIMEOUT;
    while (!atomic_load(&self->is_closing)) {
        /* A ring of the bell that was left over must not cut the period short. */
        tyd_time until = time_after(clock_monotonic(), period);
        while (!atomic_load(&self->is_closing) && semaphore_wait_until(&self->bell, until))
            continue;

        atomic_store(&self->is_parked, true);
        bool may_park = all_are_asleep(self->shared);
        for (uint32_t i = 0; i < self->shared->core_count; i++)
            look_at(self, self->shared->shards[i], period);
        if (may_park && !atomic_load(&self->is_closing)) semaphore_wait(&self->bell);
        atomic_store(&self->is_parked, false);
    }
    return NULL;
}

int watchdog_start(struct watchdog *self, struct runtime_shared *shared,
                   pthread_mutex_t *unloading) {
    self->shared = shared;
    self->unloading = unloading;
    if (self->shared->limits.handler_timeout == TYD_FOREVER) return 0;
    sem_init(&self->bell, 0, 0);
    for (uint32_t i = 0; i < shared->core_count; i++)
        sem_init(&self->cores[i].stack_request.filled, 0, 0);
    int failure = thread_start(&self->thread, "tyd-watchdog", keep_watch, self);
    self->is_started = !failure;
    return failure;
}

void watchdog_stop(struct watchdog *self) {
    if (!self->is_started) return;
    atomic_store(&self->is_closing, true);
    sem_post(&self->bell);
    thread_join(self->thread, TYD_FOREVER);
}

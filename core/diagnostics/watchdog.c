/* Looks at each core a few times within the `handler_timeout` limit. */
#include "diagnostics/watchdog.h"

#include "base/clock.h"
#include "base/thread.h"
#include "diagnostics/crash.h"

/* Looks are counted rather than time, so a pause of the whole process blames no handler. */
enum { LOOKS_IN_TIMEOUT = 4 };

static void report(struct core *core, tyd_duration duration) {
    struct shard *shard = core->shard;
    char text[ACTIVITY_TEXT_SIZE];
    bool has_stack =
        !core->runtime->leaves_signals && signals_fetch_stack(core->thread, &core->stack_request);
    counter_add(&shard->metrics.limit_handler_timeout, 1);
    tyd_runtime_log(core->runtime, TYD_LOG_ERROR, "core %u is stuck: %s, has run for over %g s",
                    shard->core, activity_describe(core->watchdog_state.culprit, text),
                    (double)duration / TYD_SEC(1));
    if (!has_stack) return;
    /* The lock keeps its build loaded if the handler returns meanwhile. A destructor may hang. */
    if (!mutex_lock_until(&core->runtime->loaded_code.lock, clock_monotonic() + TYD_SEC(2))) return;
    stack_log(&shard->shared->log, logger_write, (int)shard->core, &core->stack_request.trace);
    pthread_mutex_unlock(&core->runtime->loaded_code.lock);
}

static void look_at(struct core *core, tyd_duration period) {
    const struct activity *activity = &core->shard->activity;
    struct watchdog_state *watchdog_state = &core->watchdog_state;
    uint64_t count = counter_get(&activity->count);
    activity_entry last = activity_recall(activity, 0);
    if (atomic_load(&activity->is_running) && count == counter_get(&watchdog_state->activity) &&
        last.handler) {
        watchdog_state->culprit = last;
        tyd_duration duration = (tyd_duration)++watchdog_state->looks * period;
        if (watchdog_state->looks >= LOOKS_IN_TIMEOUT)
            counter_set(&watchdog_state->stuck_for, (uint64_t)duration);
        if (watchdog_state->looks == LOOKS_IN_TIMEOUT) report(core, duration);
        return;
    }
    if (watchdog_state->looks >= LOOKS_IN_TIMEOUT) {
        tyd_runtime_log(core->runtime, TYD_LOG_WARNING, "core %u is running again, after over %g s",
                        core->shard->core,
                        (double)counter_get(&watchdog_state->stuck_for) / TYD_SEC(1));
    }
    watchdog_state->looks = 0;
    counter_set(&watchdog_state->stuck_for, 0);
    counter_set(&watchdog_state->activity, count);
}

static bool all_are_asleep(const struct runtime_shared *shared) {
    for (uint32_t i = 0; i < shared->core_count; i++) {
        if (!atomic_load(&shared->shards[i]->is_asleep)) return false;
    }
    return true;
}

static void *keep_watch(void *argument) {
    tyd_runtime *runtime = argument;
    struct watchdog *self = &runtime->watchdog;
    tyd_duration period = runtime->shared.limits.handler_timeout / LOOKS_IN_TIMEOUT;
    while (!atomic_load(&self->is_closing)) {
        /* A ring of the bell that was left over must not cut the period short. */
        tyd_time until = time_after(clock_monotonic(), period);
        while (!atomic_load(&self->is_closing) && semaphore_wait_until(&self->bell, until))
            continue;

        atomic_store(&self->is_parked, true);
        bool may_park = all_are_asleep(&runtime->shared);
        for (uint32_t i = 0; i < runtime->shared.core_count; i++)
            look_at(&runtime->cores[i], period);
        if (may_park && !atomic_load(&self->is_closing)) semaphore_wait(&self->bell);
        atomic_store(&self->is_parked, false);
    }
    return NULL;
}

int watchdog_start(tyd_runtime *runtime) {
    struct watchdog *self = &runtime->watchdog;
    if (runtime->shared.limits.handler_timeout == TYD_FOREVER) return 0;
    sem_init(&self->bell, 0, 0);
    int failure = thread_start(&self->thread, "tyd-watchdog", keep_watch, runtime);
    self->is_started = !failure;
    return failure;
}

void watchdog_stop(struct watchdog *self) {
    if (!self->is_started) return;
    atomic_store(&self->is_closing, true);
    sem_post(&self->bell);
    thread_join(self->thread, TYD_FOREVER);
}

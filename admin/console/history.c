/* Takes the samples. */
#include "history.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

/* A core's counters at the last sample. */
struct core_reading {
    tyd_time at;
    tyd_duration cpu;
    uint64_t messages;
    histogram steps;
    histogram lateness;
    backlog_watch backlog;
};

uint64_t resident_bytes(void) {
    char text[200] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    if (file) fclose(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

/* What has been recorded since `last`, which then catches up. */
static void take_change(histogram *change, histogram *last, const tyd_runtime *runtime,
                        uint32_t core, const char *name) {
    tyd_bucket live[TYD_BUCKETS_MAX];
    size_t count = 0;
    tyd_histogram_read(runtime, core, name, live, &count);
    *change = (histogram){0};
    for (const tyd_bucket *each = live; each < live + count; each++) {
        unsigned i = histogram_bucket((uint64_t)each->max);
        counter_set(&change->buckets[i], each->count - counter_get(&last->buckets[i]));
        counter_set(&last->buckets[i], each->count);
    }
}

static core_sample read_core(history *self, uint32_t core) {
    const tyd_runtime *runtime = self->runtime;
    struct core_reading *last = &self->readings[core];
    tyd_time now = clock_monotonic();
    tyd_duration cpu = tyd_monitor_core(runtime, core).cpu_time;
    cpu = MAX(cpu, last->cpu);
    uint64_t messages = core_metric(runtime, core, "messages");
    double interval = (double)MAX(now - last->at, 1);
    core_sample out = {.busy = MIN((double)(cpu - last->cpu) / interval, 1),
                       .messages_per_second = (double)(messages - last->messages) * 1e9 / interval,
                       .mailbox_depth = core_metric(runtime, core, "mailbox_depth"),
                       .actors = core_metric(runtime, core, "actors"),
                       .timers = core_metric(runtime, core, "timers"),
                       .clients = core_metric(runtime, core, "clients"),
                       .memory = core_metric(runtime, core, "memory_bytes"),
                       .lua_heap = core_metric(runtime, core, "lua_bytes"),
                       .lua_collections = core_metric(runtime, core, "lua_collections"),
                       .refused = core_metric(runtime, core, "undelivered_full")};
    tyd_monitor_follow_backlog(self->runtime, core, &last->backlog);
    out.backlog = last->backlog.found;
    last->at = now;
    last->cpu = cpu;
    last->messages = messages;

    histogram change;
    take_change(&change, &last->steps, runtime, core, "step_time");
    out.step_p99 = histogram_quantile(&change, 0.99);
    out.step_max = histogram_quantile(&change, 1);
    take_change(&change, &last->lateness, runtime, core, "timer_lateness");
    out.lateness_p99 = histogram_quantile(&change, 0.99);
    return out;
}

static size_t sample_size(const history *self) {
    return sizeof(sample) + tyd_runtime_core_count(self->runtime) * sizeof(core_sample);
}

static sample *slot_of(const history *self, uint64_t number) {
    return (sample *)(void *)(self->samples + number % HISTORY_SAMPLES * sample_size(self));
}

const sample *history_at(const history *self, size_t age) {
    return age < MIN(self->count, HISTORY_SAMPLES) ? slot_of(self, self->count - 1 - age) : NULL;
}

static void take_sample(history *self) {
    pthread_mutex_lock(&self->lock);
    sample *next = slot_of(self, self->count++);
    next->uptime_ms = (uint64_t)((clock_monotonic() - self->started) / TYD_MS(1));
    next->unix_ms = (uint64_t)(clock_read(CLOCK_REALTIME) / TYD_MS(1));
    next->memory = resident_bytes();
    for (size_t i = 0; i < METRIC_COUNT; i++)
        tyd_metric_read(self->runtime, TYD_ALL_CORES, tyd_metric_at(i)->name, &next->totals[i]);
    for (uint32_t core = 0; core < tyd_runtime_core_count(self->runtime); core++)
        next->cores[core] = read_core(self, core);
    pthread_mutex_unlock(&self->lock);
}

static void *keep_history(void *argument) {
    history *self = argument;
    for (;;) {
        tyd_time now = clock_monotonic();
        if (semaphore_wait_until(&self->closing,
                                 now + HISTORY_INTERVAL - (now - self->started) % HISTORY_INTERVAL))
            return NULL;
        take_sample(self);
    }
}

static void free_samples(history *self) {
    for (uint32_t core = 0; self->readings && core < tyd_runtime_core_count(self->runtime); core++)
        tyd_monitor_end_backlog(&self->readings[core].backlog);
    free(self->readings);
    free(self->samples);
}

bool history_start(history *self, tyd_runtime *runtime, tyd_time started) {
    *self = (history){runtime, started, .lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&self->closing, 0, 0);
    self->readings = calloc(tyd_runtime_core_count(runtime), sizeof *self->readings);
    self->samples = calloc(HISTORY_SAMPLES, sample_size(self));
    for (uint32_t core = 0; self->readings && core < tyd_runtime_core_count(runtime); core++)
        read_core(self, core);
    if (self->readings && self->samples &&
        thread_start(&self->thread, "tyd-history", keep_history, self) == 0)
        return true;
    free_samples(self);
    return false;
}

void history_stop(history *self) {
    sem_post(&self->closing);
    thread_join(self->thread, TYD_FOREVER);
    free_samples(self);
}

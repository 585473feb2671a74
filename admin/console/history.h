/* The last ten minutes. Its own thread reads the cores' counters each second, and wakes only a
 * core that has mail waiting, to look for backlogs. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <tickyard/metrics.h>

#include "base/histogram.h"
#include "base/metrics.h"
#include "common/check.h"
#include "monitor/monitor.h"

enum { HISTORY_SAMPLES = 600, METRIC_COUNT = sizeof(metrics) / sizeof(counter) };

#define HISTORY_INTERVAL TYD_SEC(1)

typedef struct {
    double busy;
    double messages_per_second;
    uint64_t step_p99;
    uint64_t step_max;
    uint64_t lateness_p99;
    uint64_t mailbox_depth;
    uint64_t actors;
    uint64_t timers;
    uint64_t clients;
    uint64_t memory;
    uint64_t lua_heap;
    uint64_t lua_collections; /* so far */
    uint64_t refused;         /* so far, by full mailboxes */
    backlog_row backlog;
} core_sample;

typedef struct {
    uint64_t uptime_ms;
    uint64_t unix_ms;
    uint64_t memory;
    int64_t totals[METRIC_COUNT]; /* by tyd_metric_at's index */
    core_sample cores[];
} sample;

typedef struct {
    tyd_runtime *runtime;
    tyd_time started;
    pthread_t thread;
    sem_t closing;
    struct core_reading *readings; /* the thread's own */

    pthread_mutex_t lock; /* for what follows */
    uint64_t count;       /* ever taken */
    char *samples;
} history;

/* False if memory or threads run out. */
bool history_start(history *self, tyd_runtime *runtime, tyd_time started);
void history_stop(history *self);

/* With the lock held. `age` 0 is the latest; NULL past the oldest. */
const sample *history_at(const history *self, size_t age);

uint64_t resident_bytes(void);

static inline uint64_t core_metric(const tyd_runtime *runtime, uint32_t core, const char *name) {
    int64_t value;
    tyd_metric_read(runtime, core, name, &value);
    return (uint64_t)value;
}

/* Figures of game code, summed over the cores. Any thread. */
#pragma once

#include "scheduler/shard.h"

typedef struct {
    const struct handler *handler;
    uint64_t calls;
    uint64_t errors;
    uint64_t time;
} handler_total;

static inline handler_total total_of_handler(const struct runtime_shared *shared,
                                             const struct catalog *catalog, size_t index) {
    handler_total sum = {.handler = &catalog->handlers[index]};
    for (uint32_t core = 0; core < shared->core_count; core++) {
        const struct shard *shard = shared->shards[core];
        sum.calls += counter_get(&shard->handlers[index].calls);
        sum.errors += counter_get(&shard->profile.handlers[index].errors);
        sum.time += counter_get(&shard->profile.handlers[index].time);
    }
    return sum;
}

/* A hook is listed only once it has run, since every type has entries for them all. */
static inline bool is_worth_listing(const handler_total *total) {
    return total->handler->fn || total->calls > 0;
}

static inline int64_t total_of_cell(const struct runtime_shared *shared, size_t cell) {
    uint64_t sum = 0;
    for (uint32_t core = 0; core < shared->core_count; core++)
        sum += counter_get(&shared->shards[core]->metric_cells[cell]);
    return (int64_t)sum;
}

static inline const char *metric_kind_name(tyd_metric_kind kind) {
    return kind == TYD_COUNTER ? "counter" : kind == TYD_HISTOGRAM ? "histogram" : "gauge";
}

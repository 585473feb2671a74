/* Submits queries, and waits with a deadline. */
#include "monitor/query_all.h"

#include "base/thread.h"

#define PATIENCE TYD_MS(500) /* for a core that has done no slice */
#define LONGEST TYD_SEC(15)

static bool await(struct core_query *query, const counter *slices, uint64_t seen, tyd_time began) {
    for (tyd_time until = began + PATIENCE; !semaphore_wait_until(&query->done, until);
         until = clock_monotonic() + PATIENCE) {
        if (counter_get(slices) == seen || clock_monotonic() > began + LONGEST) return false;
        seen = counter_get(slices);
    }
    return true;
}

/* In a simulation the cores run on this thread. */
static bool step_until_done(tyd_runtime *runtime, struct core_query *query) {
    tyd_time deadline = runtime->driver->now(runtime) + LONGEST;
    while (!atomic_load(&query->is_done)) {
        if (!runtime->driver->await(runtime, &query->done, deadline)) return false;
    }
    return true;
}

tyd_status query_all(answers *self, tyd_runtime *runtime, uint32_t core, question asked) {
    *self = (answers){.core_count = runtime->shared.core_count};
    uint64_t slices[TYD_CORES_MAX] = {0};
    tyd_status status = TYD_OK;
    for (uint32_t i = 0; i < self->core_count; i++) {
        if ((core != TYD_ALL_CORES && core != i) ||
            tyd_stuck_read(runtime, i, &(tyd_stuck){0}) == TYD_OK)
            continue;
        slices[i] = counter_get(&runtime->cores[i].queries.slices);
        struct core_query *query = core_query_new(asked.slice, asked.given, asked.size);
        if (!query) status = TYD_NO_MEMORY;
        if (query && core_query_submit(&runtime->cores[i].shard, query)) {
            self->queries[i] = query;
        } else {
            core_query_release(query);
        }
    }
    tyd_time began = clock_monotonic();
    for (uint32_t i = 0; i < self->core_count; i++) {
        if (!self->queries[i] ||
            (runtime->driver->has_threads
                 ? await(self->queries[i], &runtime->cores[i].queries.slices, slices[i], began)
                 : step_until_done(runtime, self->queries[i])))
            continue;
        core_query_release(self->queries[i]);
        self->queries[i] = NULL;
    }
    return status;
}

tyd_status query_one(answers *self, tyd_runtime *runtime, uint32_t core, question asked) {
    self->core_count = 0;
    if (core >= runtime->shared.core_count) return TYD_NOT_FOUND;
    TYD_TRY(query_all(self, runtime, core, asked));
    return self->queries[core] ? TYD_OK : TYD_TIMEOUT;
}

void answers_free(answers *self) {
    for (uint32_t i = 0; i < self->core_count; i++) core_query_release(self->queries[i]);
}

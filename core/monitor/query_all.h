/* Puts one query to some cores at once, and waits for them as long as they are making headway. */
#pragma once

#include "monitor/monitor.h"
#include "runtime/runtime.h"

typedef struct {
    uint32_t core_count;
    struct core_query
        *queries[TYD_CORES_MAX]; /* NULL for a core that was not asked, or did not answer */
} answers;

/* As core_query_new. */
typedef struct {
    query_slice *slice;
    tyd_bytes given;
    size_t size;
} question;

/* Asks one core or TYD_ALL_CORES. Free the answers either way. TYD_NO_MEMORY. */
tyd_status query_all(answers *self, tyd_runtime *runtime, uint32_t core, question asked);

/* For one core. TYD_NOT_FOUND if there is no such core, TYD_TIMEOUT. */
tyd_status query_one(answers *self, tyd_runtime *runtime, uint32_t core, question asked);

void answers_free(answers *self);

static inline void *answer_of(const answers *self, uint32_t core) {
    return core < self->core_count && self->queries[core] ? self->queries[core]->data : NULL;
}

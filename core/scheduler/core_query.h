/* A core query is a question that another thread puts to a core. The core answers it in slices,
 * between handlers, and the asker may give up at any time. */
#pragma once

#include <semaphore.h>
#include <stdalign.h>
#include <stdlib.h>
#include <tickyard/base.h>

#include "base/counter.h"

struct core;

/* Does a little of the work, and returns whether it is all done. */
typedef bool query_slice(struct core *core, void *data);

/* One block from malloc. */
struct core_query {
    struct core_query *next;
    query_slice *slice;
    _Atomic uint32_t holders; /* the asker and the core */
    sem_t done;
    alignas(max_align_t) char data[]; /* the core's alone, until it is done */
};

struct core_queries {
    _Atomic(struct core_query *) arrived; /* the newest first */
    _Atomic uint32_t pending;
    counter slices; /* so that an asker can tell a slow core from a stuck one */
    struct core_query *taken;
    tyd_time rest_until;
};

static inline void core_query_release(struct core_query *self) {
    if (self && atomic_fetch_sub(&self->holders, 1) == 1) free(self);
}

/* Any thread. The core becomes a holder, unless it has too many already or has stopped. */
bool core_query_submit(struct core *core, struct core_query *query);

static inline bool core_queries_have_work(const struct core_queries *self) {
    return self->taken || atomic_load(&self->arrived);
}

/* Runs one slice, unless that would take more than a small share of a core that is busy. */
void core_queries_serve(struct core *core, bool is_busy);

void core_queries_free(struct core_queries *self);

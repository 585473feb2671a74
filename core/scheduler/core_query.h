/* A core query is work that another thread gives a core, and waits for. The core does it in slices,
 * between handlers, and the asker may give up at any time. */
#pragma once

#include <semaphore.h>

#include "scheduler/shard.h"

/* Does a little of the work, and returns whether it is all done. */
typedef bool query_slice(struct shard *shard, void *data);

struct core_query {
    struct core_query *next;
    query_slice *slice; /* NULL if it is done once a KIND_POSTED_REPLY has come */
    bool is_wait; /* it only looks for something, as each step ends, and lets the core sleep */
    _Atomic uint32_t holders; /* the asker and the core */
    _Atomic bool is_done;
    sem_t done;
    uint64_t number;                  /* of that reply */
    struct envelope reply;            /* once it has come. An outside body is from malloc */
    alignas(max_align_t) char data[]; /* the core's alone, until it is done */
};

struct core_queries {
    _Atomic(struct core_query *) arrived; /* the newest first */
    _Atomic uint32_t pending[2];          /* by `is_wait` */
    _Atomic uint64_t last_number;
    counter slices; /* so that an asker can tell a slow core from a stuck one */
    struct core_query *taken[2];
    tyd_time rest_until;
    bool core_is_busy; /* its last step left work */
};

/* Its data is `size` bytes, which start as a copy of `given` and are otherwise zero. They must hold
 * no pointer to the asker's memory. NULL if memory runs out. */
struct core_query *core_query_new(query_slice *slice, tyd_bytes given, size_t size);

/* NULL is allowed. */
void core_query_release(struct core_query *self);

/* Any thread. The core becomes a holder, unless it has too many already. */
bool core_query_submit(struct shard *shard, struct core_query *query);

static inline bool core_queries_have_work(struct shard *shard) {
    return shard->queries->taken[false] || atomic_load(&shard->queries->arrived);
}

/* Runs one slice, unless that would take more than a small share of a core that is busy. */
void core_queries_serve(struct shard *shard);

void core_queries_check_waits(struct shard *shard);
tyd_status core_queries_receive_reply(struct shard *shard, struct envelope *reply);
void core_queries_free(struct shard *shard);

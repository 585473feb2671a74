/* A runtime's store: its back end, and the queue that gives every commit its place in one order. */
#pragma once

#include <tickyard/sim.h>

#include "job/workers.h"
#include "store/backend.h"

/* Jobs in order. Zero is empty. */
typedef struct {
    tyd_job *first;
    tyd_job *last;
} job_list;

struct store {
    logger *log;
    char *folder; /* NULL for memory */
    struct workers queue;

    /* A round takes all that is queued. Rounds are numbered from 1. */
    alignas(CACHE_LINE) _Atomic uint64_t rounds_begun;
    _Atomic uint64_t rounds_committed; /* every commit that these took is on the disk */
    _Atomic bool is_failing;           /* to write */
    _Atomic bool is_open;
    alignas(CACHE_LINE) _Atomic uint64_t last_version;

    /* See store_thread.h. */
    alignas(CACHE_LINE) struct runtime_shared *shared;
    job_list taken;
    job_list failed_commits;
    bool has_failed_keys; /* those change keys, so a read of one could miss what came before it */
    tyd_time retry_at;    /* or TYD_FOREVER */
    pthread_t thread;
    bool has_thread;
    _Atomic bool may_end;

    pthread_mutex_t backend_lock; /* for these. No core takes either lock */
    struct backend *backend;      /* NULL until it is needed */
    char *result;                 /* room for the largest */
    tyd_sim_store_fault planted;  /* by a simulation */

    pthread_mutex_t fault_lock;
    tyd_error fault; /* "" once what failed has worked again */
};

/* False if memory runs out. Free it either way. */
bool store_init(struct store *self, struct runtime_shared *shared, const char *folder);
void store_free(struct store *self);

/* The round by which whatever this thread has queued is taken. */
static inline uint64_t store_next_round(struct store *self) {
    uint64_t round = atomic_load(&self->rounds_begun) + 1;
    workers_rouse(&self->queue); /* the job itself may have gone with an earlier round */
    return round;
}

/* No other has it, in this run or among what an earlier one has stored. The store is open. */
static inline uint64_t store_new_version(struct store *self) {
    return atomic_fetch_add(&self->last_version, 1) + 1;
}

/* Returns false if the back end has failed. */
typedef bool store_task(struct backend *backend, void *context);

/* Runs a task as one transaction, on this thread, which is not a core's. It opens the store if need
 * be. TYD_STORE_FAILED, TYD_NO_MEMORY. */
tyd_status store_transact(struct store *self, bool writes, store_task *task, void *context,
                          tyd_error *error);

/* Logs an entry that has failed its checksum. */
void store_report_damage(struct store *self, key_space space, tyd_bytes key);

/* Any thread. */
tyd_error store_fault(struct store *self);

/* A runtime's store: its back end, and the queue that gives every commit its place in one order. */
#pragma once

#include <tickyard/sim.h>

#include "job/workers.h"
#include "store/database.h"

/* Jobs in order. Zero is empty. */
typedef struct {
    tyd_job *first;
    tyd_job *last;
} job_list;

struct store {
    logger *log;
    char *folder; /* NULL for memory, or a database */
    char *url;    /* of a database, or NULL. It may have a password, so it is never shown */

    /* A node sets these before it is opened, and `last_version` too. */
    uint64_t run;
    tyd_duration lease;    /* the database's `timeout` */
    uint64_t version_step; /* so that each node has versions of its own */

    /* A simulation's back end, in place of any other. */
    struct backend *(*open_twin)(void *context, tyd_error *error);
    void *twin;

    struct workers queue;

    /* A round takes all that is queued. Rounds are numbered from 1. */
    alignas(CACHE_LINE) _Atomic uint64_t rounds_begun;
    _Atomic uint64_t rounds_committed; /* every commit that these took is on the disk */
    _Atomic bool is_failing;           /* to write */
    _Atomic bool is_open;
    _Atomic bool is_fenced; /* it will never commit again */
    alignas(CACHE_LINE) _Atomic uint64_t last_version;

    /* See store_thread.h. */
    alignas(CACHE_LINE) struct runtime_shared *shared;
    job_list taken;
    job_list doubted; /* with their results, until it is known whether they have committed */
    bool has_doubted; /* even if those are none */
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
    enum { DOUBT_NONE, DOUBT_OF_TASK, DOUBT_OF_GROUP } doubt; /* about the last commit */

    pthread_mutex_t fault_lock;
    tyd_error fault; /* "" once what failed has worked again */
};

/* With a `url`, the folder is not used. False if memory runs out. Free it either way. */
bool store_init(struct store *self, struct runtime_shared *shared, const char *folder,
                const char *url);
void store_free(struct store *self);

/* Each loads the code for PostgreSQL. NULL after an error. */
const struct database_part *store_database(tyd_error *error);
struct backend *store_open_database(const database_def *def, tyd_error *error);

/* Another back end for the same entries, which sees one instant, and makes and changes nothing. A
 * server may be using them. NULL after an error. */
struct backend *store_open_to_read(const struct store *self, tyd_error *error);

/* The round by which whatever this thread has queued is taken. */
static inline uint64_t store_next_round(struct store *self) {
    uint64_t round = atomic_load(&self->rounds_begun) + 1;
    workers_rouse(&self->queue); /* the job itself may have gone with an earlier round */
    return round;
}

/* No other has it, in this run or among what an earlier one has stored. The store is open. */
static inline uint64_t store_new_version(struct store *self) {
    return atomic_fetch_add(&self->last_version, self->version_step) + self->version_step;
}

/* Returns false if the back end has failed. */
typedef bool store_task(struct backend *backend, void *context);

/* Runs a task as one transaction, on this thread, which is not a core's. It opens the store if need
 * be. The task runs again if the era has changed. TYD_STORE_FAILED, TYD_NO_MEMORY. */
tyd_status store_transact(struct store *self, bool writes, store_task *task, void *context,
                          tyd_error *error);

typedef enum { GROUP_DONE, GROUP_FAILED, GROUP_IN_DOUBT } group_outcome;

/* The same, for the store's thread. After GROUP_IN_DOUBT every transaction fails, until the second
 * has given another outcome. */
group_outcome store_transact_group(struct store *self, bool writes, store_task *task, void *context,
                                   tyd_error *error);
group_outcome store_settle_group(struct store *self, tyd_error *error);

/* Opens it now, if it is not open. TYD_STORE_FAILED, TYD_NO_MEMORY. */
tyd_status store_open(struct store *self, tyd_error *error);

/* Logs an entry that has failed its checksum. */
void store_report_damage(struct store *self, key_space space, tyd_bytes key);

/* Any thread. */
tyd_error store_fault(struct store *self);

/* The store's thread carries out the cores' requests, all that are waiting in one transaction. The
 * host gives it a thread. */
#pragma once

#include <tickyard/sim.h>

#include "scheduler/shard.h"
#include "store/backend.h"

struct store {
    struct runtime_shared *shared;
    char *folder;                /* NULL for memory */
    struct backend *backend;     /* NULL until it is needed */
    tyd_sim_store_fault planted; /* by a simulation */
    bool has_tried_to_write;     /* since the host last asked */
    char *result;                /* room for the largest */

    pthread_mutex_t lock; /* for what follows. No core takes it */
    tyd_error fault;      /* "" once what failed has worked again */
    bool failed_to_write;
};

/* False if memory runs out. Free it either way. */
bool store_init(struct store *self, struct runtime_shared *shared, const char *folder);
void store_free(struct store *self);

/* TYD_STORE_FAILED, TYD_NO_MEMORY. */
tyd_status store_open(struct store *self, tyd_error *error);

/* Carries out a list of jobs, and returns each to its core. */
void store_serve(struct store *self, tyd_job *jobs);

/* Tries a write that changes no entry, to learn whether a fault has passed. */
void store_probe(struct store *self);

/* Any thread. */
static inline tyd_error store_fault(struct store *self) {
    pthread_mutex_lock(&self->lock);
    tyd_error copy = self->fault;
    pthread_mutex_unlock(&self->lock);
    return copy;
}

/* The keeper carries out the cores' requests, all that are waiting in one transaction. The host
 * gives it a thread. */
#pragma once

#include <tickyard/sim.h>

#include "actor/shard.h"
#include "store/backend.h"

struct keeper {
    struct commons *commons;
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
bool keeper_init(struct keeper *self, struct commons *commons, const char *folder);
void keeper_free(struct keeper *self);

/* TYD_STORE_FAILED, TYD_NO_MEMORY. */
tyd_status keeper_open(struct keeper *self, tyd_error *error);

/* Carries out a list of jobs, and returns each to its core. */
void keeper_serve(struct keeper *self, tyd_job *jobs);

/* Tries a write that changes no entry, to learn whether a fault has passed. */
void keeper_probe(struct keeper *self);

/* Any thread. */
static inline tyd_error keeper_fault(struct keeper *self) {
    pthread_mutex_lock(&self->lock);
    tyd_error copy = self->fault;
    pthread_mutex_unlock(&self->lock);
    return copy;
}

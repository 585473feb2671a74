/* The store's thread carries out the cores' requests, all that are waiting in one transaction. */
#pragma once

#include <tickyard/sim.h>

#include "job/workers.h"
#include "store/backend.h"

struct store {
    logger *log;
    char *folder;                /* NULL for memory */
    struct backend *backend;     /* NULL until it is needed */
    tyd_sim_store_fault planted; /* by a simulation */
    bool has_tried_to_write;     /* since the last probe was due */
    char *result;                /* room for the largest */

    struct workers queue;
    pthread_t thread;
    bool has_thread;
    _Atomic bool may_end;

    pthread_mutex_t lock; /* for what follows. No core takes it */
    tyd_error fault;      /* "" once what failed has worked again */
    bool failed_to_write;
};

/* False if memory runs out. Free it either way. */
bool store_init(struct store *self, logger *log, const char *folder);
void store_free(struct store *self);

/* TYD_STORE_FAILED, TYD_NO_MEMORY. */
tyd_status store_open(struct store *self, tyd_error *error);

/* Carries out a list of jobs, and returns each to its core. */
void store_serve(struct store *self, tyd_job *jobs);

/* Gives it the thread that does so. Returns 0 or an errno value. */
int store_start(struct store *self);

/* False if that has not ended by the deadline. */
bool store_join(struct store *self, tyd_time deadline);

/* Any thread. */
static inline tyd_error store_fault(struct store *self) {
    pthread_mutex_lock(&self->lock);
    tyd_error copy = self->fault;
    pthread_mutex_unlock(&self->lock);
    return copy;
}

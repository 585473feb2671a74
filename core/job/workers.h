/* The pool that runs jobs. A job goes to it and back on stacks that take no lock, so a core never
 * waits for a worker. The host gives the pool its threads. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <tickyard/work.h>

#include "scheduler/shard.h"

/* Any thread pushes; one at a time takes all. */
typedef _Atomic(tyd_job *) job_stack;

struct tyd_job {
    tyd_job *next; /* on the way to a worker, or back */
    const struct work *work;
    struct shard *home;
    job_stack *returns;      /* its home's */
    _Atomic bool is_wanted;  /* as tyd_job_is_wanted */
    _Atomic bool is_claimed; /* by a worker to run it, or by its core to take it back */
    struct envelope result;  /* only its body and status. The worker writes them */

    /* Its core's own. */
    list link;
    enum { JOB_WAITING, JOB_HELD, JOB_AT_POOL, JOB_DONE } stage;
    struct envelope *completion; /* will tell the actor */
    envelope_kind kind;          /* the completion's */
    /* In place of a completion, for the runtime's own. The job is freed after it. */
    void (*on_return)(struct shard *shard, const tyd_job *job);
    void *owner;
    bool is_abandoned;  /* its result is for nobody */
    bool holds_catalog; /* its work's, which the core has left */

    size_t input_size;
    alignas(max_align_t) char input[];
};

/* The oldest first, linked by `next`. */
tyd_job *job_stack_take_all(job_stack *stack);

struct workers {
    job_stack submitted;
    sem_t pending;          /* posted once for each job */
    bool takes_all;         /* it has one taker, for which one post stands for any number */
    _Atomic bool is_roused; /* and that post has been made */
    pthread_mutex_t taking; /* among workers alone */
    tyd_job *in_order;
};

void workers_init(struct workers *self);
void workers_free(struct workers *self);

void workers_submit(struct workers *self, tyd_job *job);

/* The oldest job, or NULL. */
tyd_job *workers_take(struct workers *self);

/* Whoever is first gets true. */
static inline bool job_claim(tyd_job *job) {
    return !atomic_exchange(&job->is_claimed, true);
}

/* Has a taker come, or come again. One that takes all notes that before it does so. */
void workers_rouse(struct workers *self);
void workers_note_taking(struct workers *self);

/* For a pool with one taker: claims every job that it can, the oldest first. */
tyd_job *workers_claim_all(struct workers *self);

void job_run(tyd_job *job);

/* Hands the job back to its core. */
void job_return(tyd_job *job);

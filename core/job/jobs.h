/* A core's side of its jobs. */
#pragma once

#include "job/workers.h"

struct jobs {
    struct workers *pools[POOLS];
    list waiting[POOLS]; /* past the limit */
    list begun;          /* all the others */
    uint64_t offloaded;  /* at a pool, for a reply or for the runtime */
    uint64_t unlimited;  /* at the store, without counting against its limit */
    uint64_t own;        /* of those, the runtime's */
    alignas(CACHE_LINE) job_stack returned;
};

void jobs_init(struct jobs *self, struct shard *shard, struct workers *workers,
               struct workers *store);

/* Once no worker is running. */
void jobs_free(struct shard *shard);

/* Before the core leaves its catalog. */
void jobs_hold_their_code(struct shard *shard);

/* For the caller to queue. The first leaves it the input to fill in. NULL if memory runs out. */
tyd_job *job_new(struct shard *shard, const struct work *work, size_t input_size);
tyd_job *job_with(struct shard *shard, const struct work *work, tyd_bytes input);

/* For one with an `on_return`. At the limit a job waits on this core. */
void job_queue(struct shard *shard, tyd_job *job);

/* Takes the job, which may be NULL. Its end is told to the actor by an envelope of this kind and
 * token. NULL if memory runs out. */
tyd_job *job_queue_for(struct shard *shard, tyd_job *job, envelope_kind kind, uint64_t actor,
                       uint64_t token);

/* The same, but it is kept back until the transaction that has asked for it ends. With an error
 * it never runs, and that is its outcome. */
tyd_job *job_hold_for(struct shard *shard, tyd_job *job, uint64_t actor, uint64_t token);
void job_let_go(struct shard *shard, tyd_job *job, tyd_status outcome);

/* Whether the limit on a pool's jobs is hit, which is then counted. */
bool jobs_are_full(struct shard *shard, job_pool which);

/* Whether a deadline may end the wait for a job. For a write it may only if that has not begun,
 * and then it never will. */
static inline bool job_may_time_out(tyd_job *job) {
    return !job->work->is_write || job_claim(job);
}

/* Lets go of a job in any stage. */
void job_abandon(struct shard *shard, tyd_job *job);

/* Moves a finished job's status and result into an envelope that has no body, and frees the job. */
void job_conclude(struct shard *shard, tyd_job *job, struct envelope *into);

static inline bool jobs_have_returned(struct shard *shard) {
    return atomic_load(&shard->jobs->returned) != NULL;
}

/* Tells actors of the jobs that have come back. */
void jobs_receive(struct shard *shard);

bool jobs_are_idle(const struct shard *shard);
void jobs_validate(const struct shard *shard);

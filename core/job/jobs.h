/* A core's side of its jobs. */
#pragma once

#include "scheduler/shard.h"

void jobs_init(struct shard *shard);

/* Once no worker is running. */
void jobs_free(struct shard *shard);

/* Before the core leaves its catalog. */
void jobs_hold_their_code(struct shard *shard);

/* For the caller to fill in its input, and give to one of the next three. NULL if memory runs out.
 */
tyd_job *job_new(struct shard *shard, const struct work *work, size_t input_size);

/* For one with an `on_return`. At the limit a job waits on this core. */
void job_queue(struct shard *shard, tyd_job *job);

/* Each takes the job, which may be NULL, and makes it the running actor's request or wait. */
tyd_status job_ask(tyd_ctx *ctx, tyd_job *job, uint16_t reply_opcode, tyd_duration timeout,
                   uint64_t tag);
tyd_status job_await(tyd_ctx *ctx, tyd_job *job, tyd_duration timeout, tyd_bytes *result);

/* The actor is told of its end by a KIND_TIMER with this token. NULL if memory runs out. */
tyd_job *job_start_for_timer(struct shard *shard, const struct work *work, tyd_bytes input,
                             uint64_t actor, uint64_t token);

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
    return atomic_load(&shard->jobs.returned) != NULL;
}

/* Tells actors of the jobs that have come back. */
void jobs_receive(struct shard *shard);

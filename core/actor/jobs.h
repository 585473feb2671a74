/* A core's side of its jobs. */
#pragma once

#include "actor/shard.h"

void jobs_init(struct shard *shard);

/* Once no worker is running. */
void jobs_free(struct shard *shard);

/* Makes a job and queues it. At the limit it waits on this core. The actor is told of its end by a
 * KIND_TIMER, KIND_REPLY or KIND_RETURN with this token. NULL if memory runs out. */
tyd_job *job_start(struct shard *shard, const struct work *work, tyd_bytes input,
                   envelope_kind kind, uint64_t actor, uint64_t token);

/* Lets go of a job in any stage. */
void job_abandon(struct shard *shard, tyd_job *job);

/* Moves a finished job's status and result into an envelope that has no body, and frees the job. */
void job_conclude(struct shard *shard, tyd_job *job, struct envelope *into);

static inline bool jobs_have_returned(struct shard *shard) {
    return atomic_load(&shard->jobs.returned) != NULL;
}

/* Tells actors of the jobs that have come back. */
void jobs_receive(struct shard *shard);

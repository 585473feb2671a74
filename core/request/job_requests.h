/* Makes a job the running actor's request or wait. */
#pragma once

#include "job/jobs.h"

/* Each takes the job, which may be NULL. */
tyd_status job_ask(tyd_ctx *ctx, tyd_job *job, uint16_t reply_opcode, tyd_duration timeout,
                   uint64_t tag);
tyd_status job_await(tyd_ctx *ctx, tyd_job *job, tyd_duration timeout, tyd_bytes *result);

/* No deadline or stop cuts it short. */
tyd_status job_await_to_end(tyd_ctx *ctx, tyd_job *job, tyd_bytes *result);

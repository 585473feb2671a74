/* Asks for and awaits work. */
#include "request/job_requests.h"

#include "request/requests.h"
#include "request/waits.h"
#include "scheduler/context.h"
#include "scheduler/output.h"

/* A write that ran out of time would be lost, so it has no deadline unless it is given one. */
static tyd_duration timeout_of(const tyd_job *job, tyd_duration given) {
    return given == 0 && job->work->is_write ? TYD_FOREVER : given;
}

/* As job_queue_for, in a transaction. */
static tyd_job *hold(tyd_ctx *ctx, tyd_job *job, tyd_timer deadline) {
    struct envelope *note = envelope_new(ctx->shard, KIND_JOB, 0);
    if (!note) {
        job_abandon(ctx->shard, job);
    } else if (job_hold_for(ctx->shard, job, ctx->self, deadline.bits)) {
        note->token = (uintptr_t)job;
        output_hold(ctx->output, note);
        ctx->output->bytes += job->input_size;
        return job;
    } else {
        envelope_free(ctx->shard, note);
    }
    return NULL;
}

tyd_status job_ask(tyd_ctx *ctx, tyd_job *job, uint16_t reply_opcode, tyd_duration timeout,
                   uint64_t tag) {
    struct shard *shard = ctx->shard;
    if (!job) return TYD_NO_MEMORY;
    struct actor_timer *deadline;
    tyd_timer id;
    tyd_status status =
        jobs_are_full(shard, job->work->pool)
            ? TYD_LIMIT
            : request_open(ctx, reply_opcode, timeout_of(job, timeout), &deadline, &id);
    if (status != TYD_OK) {
        job_abandon(shard, job);
        return status;
    }
    if (!(ctx->output ? hold(ctx, job, id)
                      : job_queue_for(shard, job, KIND_REPLY, ctx->self, id.bits))) {
        actor_timer_end(shard, deadline, handle_index(id.bits));
        return TYD_NO_MEMORY;
    }
    deadline->base.role = ROLE_JOB_DEADLINE;
    deadline->request.job = job;
    deadline->request.tag = tag;
    return TYD_OK;
}

static tyd_status await(tyd_ctx *ctx, tyd_job *job, wait_kind kind, tyd_duration timeout,
                        tyd_bytes *result) {
    tyd_status status = job ? wait_begin(ctx, kind, timeout_of(job, timeout)) : TYD_NO_MEMORY;
    if (status != TYD_OK) {
        if (job) job_abandon(ctx->shard, job);
        return status;
    }
    struct fiber *fiber = ctx->fiber;
    fiber->wait.job = job_queue_for(ctx->shard, job, KIND_RETURN, ctx->self, fiber->wait.token);
    if (!fiber->wait.job) wait_end(ctx->shard, fiber, TYD_NO_MEMORY);
    return wait_for_reply(fiber, result);
}

tyd_status job_await(tyd_ctx *ctx, tyd_job *job, tyd_duration timeout, tyd_bytes *result) {
    return await(ctx, job, WAIT_FOR_JOB, timeout, result);
}

tyd_status job_await_to_end(tyd_ctx *ctx, tyd_job *job, tyd_bytes *result) {
    return await(ctx, job, WAIT_FOR_SAVE, TYD_FOREVER, result);
}

tyd_status tyd_work_ask(tyd_ctx *ctx, const tyd_work_ask_def *def) {
    if (!def || !body_is_valid(def->body)) return TYD_INVALID;
    const struct work *work = context_find_work(ctx, def->work);
    if (!work) return TYD_NOT_FOUND;
    return job_ask(ctx, job_with(ctx->shard, work, def->body), def->reply_opcode, def->timeout,
                   def->tag);
}

tyd_status tyd_work_call(tyd_ctx *ctx, const char *name, tyd_bytes body, tyd_duration timeout,
                         tyd_bytes *result) {
    if (result) *result = TYD_NO_BODY;
    if (!body_is_valid(body)) return TYD_INVALID;
    TYD_TRY(wait_prepare(ctx, WAIT_FOR_JOB, &timeout));
    const struct work *work = context_find_work(ctx, name);
    return work ? job_await(ctx, job_with(ctx->shard, work, body), timeout, result) : TYD_NOT_FOUND;
}

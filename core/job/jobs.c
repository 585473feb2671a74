/* Starts jobs, and takes them back. */
#include "job/jobs.h"

#include "request/requests.h"
#include "request/waits.h"
#include "scheduler/delivery.h"
#include "scheduler/mailbox.h"
#include "timer/actor_timers.h"

void jobs_init(struct shard *shard) {
    for (job_pool each = 0; each < POOLS; each++) list_init(&shard->jobs.waiting[each]);
    list_init(&shard->jobs.begun);
}

static void job_free(struct shard *shard, tyd_job *job) {
    list_remove(&job->link);
    if (job->completion) envelope_free(shard, job->completion);
    envelope_drop_body(shard, &job->result);
    if (job->holds_catalog)
        catalog_switch_release(&shard->shared->catalog_switch, &job->work->catalog->holds);
    heap_give(&shard->heap, job, sizeof *job + job->input_size);
}

static tyd_job *first_of(const list *jobs) {
    return LIST_FIRST(jobs, tyd_job, link);
}

static void free_each(struct shard *shard, list *jobs) {
    for (list *each = jobs->next, *next; each != jobs; each = next) {
        next = each->next;
        job_free(shard, CONTAINER_OF(each, tyd_job, link));
    }
}

void jobs_free(struct shard *shard) {
    for (job_pool each = 0; each < POOLS; each++) free_each(shard, &shard->jobs.waiting[each]);
    free_each(shard, &shard->jobs.begun);
}

static void hold_code(tyd_job *job) {
    if (job->holds_catalog || !job->work->catalog) return;
    catalog_switch_hold(&job->work->catalog->holds);
    job->holds_catalog = true;
}

void jobs_hold_their_code(struct shard *shard) {
    LIST_FOR_EACH (job, &shard->jobs.waiting[POOL_WORKERS], tyd_job, link) hold_code(job);
    LIST_FOR_EACH (job, &shard->jobs.begun, tyd_job, link) hold_code(job);
}

typedef struct {
    struct workers *pool;
    int64_t limit;
    counter *under_way;
    counter *done;
    counter *limit_hits;
} pool_parts;

static pool_parts parts_of(struct shard *shard, job_pool which) {
    struct runtime_shared *shared = shard->shared;
    metrics *counts = &shard->metrics;
    if (which == POOL_WORKERS)
        return (pool_parts){&shared->workers, shared->limits.jobs, &counts->jobs,
                            &counts->jobs_done, &counts->limit_jobs};
    return (pool_parts){&shared->store_queue, shared->limits.store_requests,
                        &counts->store_requests, &counts->store_requests_done,
                        &counts->limit_store_requests};
}

static void submit_waiting(struct shard *shard, job_pool which) {
    pool_parts parts = parts_of(shard, which);
    for (tyd_job *job; counter_get(parts.under_way) < (uint64_t)parts.limit &&
                       (job = first_of(&shard->jobs.waiting[which]));) {
        list_remove(&job->link);
        list_append(&shard->jobs.begun, &job->link);
        job->stage = JOB_AT_POOL;
        counter_add(parts.under_way, 1);
        shard->jobs.offloaded += job->kind == KIND_REPLY;
        shard->jobs.own += job->on_return != NULL;
        workers_submit(parts.pool, job);
    }
}

tyd_job *job_new(struct shard *shard, const struct work *work, size_t input_size) {
    tyd_job *job = heap_take(&shard->heap, sizeof *job + input_size);
    if (!job) return NULL;
    *job = (tyd_job){.work = work,
                     .home = shard,
                     .is_wanted = true,
                     .kind = KIND_REPLY,
                     .input_size = input_size};
    list_init(&job->link);
    if (UNLIKELY(work->catalog != shard->catalog)) hold_code(job);
    return job;
}

static tyd_job *job_with(struct shard *shard, const struct work *work, tyd_bytes input) {
    tyd_job *job = job_new(shard, work, input.size);
    if (job && input.size > 0) memcpy(job->input, input.data, input.size);
    return job;
}

void job_queue(struct shard *shard, tyd_job *job) {
    job_pool which = job->work->pool;
    list_append(&shard->jobs.waiting[which], &job->link);
    submit_waiting(shard, which);
    counter_add(parts_of(shard, which).limit_hits, job->stage == JOB_WAITING);
}

/* Takes the job, which may be NULL. */
static tyd_job *queue_for(struct shard *shard, tyd_job *job, envelope_kind kind, uint64_t actor,
                          uint64_t token) {
    if (!job) return NULL;
    job->kind = kind;
    job->completion = envelope_new(shard, kind, actor);
    if (!job->completion) {
        job_free(shard, job);
        return NULL;
    }
    job->completion->token = token;
    job_queue(shard, job);
    return job;
}

tyd_job *job_start_for_timer(struct shard *shard, const struct work *work, tyd_bytes input,
                             uint64_t actor, uint64_t token) {
    return queue_for(shard, job_with(shard, work, input), KIND_TIMER, actor, token);
}

NOINLINE void job_abandon(struct shard *shard, tyd_job *job) {
    if (job->stage == JOB_AT_POOL) {
        atomic_store(&job->is_wanted, false);
        job->is_abandoned = true;
    } else {
        job_free(shard, job);
    }
}

void job_conclude(struct shard *shard, tyd_job *job, struct envelope *into) {
    CHECK(job->stage == JOB_DONE && into->size == 0);
    into->body = job->result.body;
    into->size = job->result.size;
    into->status = job->result.status;
    job->result.size = 0;
    job_free(shard, job);
}

/* A timer keeps its job until the actor takes the result, since a pause may come between. */
static void announce(struct shard *shard, tyd_job *job) {
    if (job->on_return) {
        job->on_return(shard, job);
        job_free(shard, job);
        return;
    }
    struct envelope *completion = job->completion;
    job->completion = NULL;
    if (job->kind == KIND_TIMER) {
        mailbox_put(shard, actor_at(shard, id_index(completion->to)), completion);
        return;
    }
    if (completion->kind == KIND_REPLY) request_forget_job(shard, (tyd_timer){completion->token});
    job_conclude(shard, job, completion);
    deliver_or_return(shard, completion);
}

void jobs_receive(struct shard *shard) {
    if (LIKELY(!jobs_have_returned(shard))) return;
    for (tyd_job *job = job_stack_take_all(&shard->jobs.returned), *next; job; job = next) {
        next = job->next;
        CHECK(job->stage == JOB_AT_POOL);
        job->stage = JOB_DONE;
        pool_parts parts = parts_of(shard, job->work->pool);
        counter_subtract(parts.under_way, 1);
        counter_add(parts.done, 1);
        counter_add(&shard->metrics.store_failures,
                    job->work->pool == POOL_STORE && job->result.status == TYD_STORE_FAILED);
        shard->jobs.offloaded -= job->kind == KIND_REPLY;
        shard->jobs.own -= job->on_return != NULL;
        if (!job->is_abandoned) {
            announce(shard, job);
        } else {
            counter_add(&shard->metrics.late_replies, job->kind != KIND_TIMER);
            job_free(shard, job);
        }
    }
    for (job_pool each = 0; each < POOLS; each++) submit_waiting(shard, each);
}

/* A write that ran out of time would be lost, so it has no deadline unless it is given one. */
static tyd_duration timeout_of(const tyd_job *job, tyd_duration given) {
    return given == 0 && job->work->is_write ? TYD_FOREVER : given;
}

tyd_status job_ask(tyd_ctx *ctx, tyd_job *job, uint16_t reply_opcode, tyd_duration timeout,
                   uint64_t tag) {
    struct shard *shard = ctx->shard;
    if (!job) return TYD_NO_MEMORY;
    pool_parts parts = parts_of(shard, job->work->pool);
    struct actor_timer *deadline;
    tyd_timer id;
    tyd_status status =
        limit_is_hit(parts.under_way, parts.limit, parts.limit_hits)
            ? TYD_LIMIT
            : request_open(ctx, reply_opcode, timeout_of(job, timeout), &deadline, &id);
    if (status != TYD_OK) {
        job_free(shard, job);
        return status;
    }
    if (!queue_for(shard, job, KIND_REPLY, ctx->self, id.bits)) {
        actor_timer_end(shard, deadline, handle_index(id.bits));
        return TYD_NO_MEMORY;
    }
    deadline->base.role = ROLE_JOB_DEADLINE;
    deadline->request.job = job;
    deadline->request.tag = tag;
    return TYD_OK;
}

tyd_status job_await(tyd_ctx *ctx, tyd_job *job, tyd_duration timeout, tyd_bytes *result) {
    tyd_status status =
        job ? wait_begin(ctx, WAIT_FOR_JOB, timeout_of(job, timeout)) : TYD_NO_MEMORY;
    if (status != TYD_OK) {
        if (job) job_free(ctx->shard, job);
        return status;
    }
    struct fiber *fiber = ctx->fiber;
    fiber->wait.job = queue_for(ctx->shard, job, KIND_RETURN, ctx->self, fiber->wait.token);
    if (!fiber->wait.job) wait_end(ctx->shard, fiber, TYD_NO_MEMORY);
    return wait_for_reply(fiber, result);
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
    const struct work *work = context_find_work(ctx, name);
    return work ? job_await(ctx, job_with(ctx->shard, work, body), timeout, result) : TYD_NOT_FOUND;
}

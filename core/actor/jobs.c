/* Starts jobs, and takes them back. */
#include "actor/jobs.h"

#include "actor/delivery.h"
#include "actor/mailbox.h"
#include "actor/requests.h"
#include "actor/timers.h"
#include "common/sized.h"

void jobs_init(struct shard *shard) {
    list_init(&shard->jobs.waiting);
    list_init(&shard->jobs.begun);
}

static void job_free(struct shard *shard, tyd_job *job) {
    list_remove(&job->link);
    if (job->herald) envelope_free(shard, job->herald);
    envelope_drop_body(shard, &job->result);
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
    free_each(shard, &shard->jobs.waiting);
    free_each(shard, &shard->jobs.begun);
}

static void submit_waiting(struct shard *shard) {
    uint64_t limit = (uint64_t)shard_limits(shard)->jobs;
    for (tyd_job *job;
         counter_get(&shard->metrics.jobs) < limit && (job = first_of(&shard->jobs.waiting));) {
        list_remove(&job->link);
        list_append(&shard->jobs.begun, &job->link);
        job->stage = JOB_AT_POOL;
        counter_add(&shard->metrics.jobs, 1);
        shard->jobs.offloaded += job->kind == KIND_REPLY;
        workers_submit(&shard->commons->workers, job);
    }
}

tyd_job *job_start(struct shard *shard, const struct work *work, tyd_bytes input,
                   envelope_kind kind, uint64_t actor, uint64_t token) {
    struct envelope *herald = envelope_new(shard, kind, actor);
    if (!herald) return NULL;
    herald->token = token;
    tyd_job *job = heap_take(&shard->heap, sizeof *job + input.size);
    if (!job) {
        envelope_free(shard, herald);
        return NULL;
    }
    *job = (tyd_job){.work = work,
                     .home = shard,
                     .is_wanted = true,
                     .kind = kind,
                     .herald = herald,
                     .input_size = input.size};
    if (input.size > 0) memcpy(job->input, input.data, input.size);
    list_append(&shard->jobs.waiting, &job->link);
    submit_waiting(shard);
    counter_add(&shard->metrics.limit_jobs, job->stage == JOB_WAITING);
    return job;
}

void job_abandon(struct shard *shard, tyd_job *job) {
    if (job->stage == JOB_AT_POOL) {
        atomic_store(&job->is_wanted, false);
    } else {
        job_free(shard, job);
    }
}

void job_conclude(struct shard *shard, tyd_job *job, struct envelope *into) {
    into->body = job->result.body;
    into->size = job->result.size;
    into->status = job->result.status;
    job->result.size = 0;
    job_free(shard, job);
}

/* A timer keeps its job until the actor takes the result, since a pause may come between. */
static void announce(struct shard *shard, tyd_job *job) {
    struct envelope *herald = job->herald;
    job->herald = NULL;
    if (job->kind == KIND_TIMER) {
        mailbox_put(shard, roster_at(&shard->roster, address_index(herald->to)), herald);
        return;
    }
    if (herald->kind == KIND_REPLY) request_forget_job(shard, (tyd_timer){herald->token});
    job_conclude(shard, job, herald);
    deliver_or_return(shard, herald);
}

void jobs_receive(struct shard *shard) {
    if (LIKELY(!jobs_have_returned(shard))) return;
    for (tyd_job *job = job_stack_take_all(&shard->jobs.returned), *next; job; job = next) {
        next = job->next;
        job->stage = JOB_DONE;
        counter_subtract(&shard->metrics.jobs, 1);
        counter_add(&shard->metrics.jobs_done, 1);
        shard->jobs.offloaded -= job->kind == KIND_REPLY;
        if (tyd_job_is_wanted(job)) {
            announce(shard, job);
        } else {
            counter_add(&shard->metrics.late_replies, job->kind != KIND_TIMER);
            job_free(shard, job);
        }
    }
    submit_waiting(shard);
}

tyd_status tyd_offload_sized(tyd_ctx *ctx, const tyd_offload_def *given, size_t def_size) {
    tyd_offload_def spare;
    const tyd_offload_def *def = sized_view(&spare, sizeof spare, given, def_size);
    if (!def) return sized_failure(given);
    if (!body_is_valid(def->body)) return TYD_INVALID;
    struct shard *shard = ctx->shard;
    const struct work *work = context_find_work(ctx, def->work);
    if (!work) return TYD_NOT_FOUND;
    metrics *figures = &shard->metrics;
    if (limit_is_hit(&figures->jobs, shard_limits(shard)->jobs, &figures->limit_jobs)) {
        return TYD_LIMIT;
    }

    struct actor_timer *deadline;
    tyd_timer id;
    tyd_status status = request_open(ctx, def->reply_opcode, def->timeout, &deadline, &id);
    if (status != TYD_OK) return status;
    tyd_job *job = job_start(shard, work, def->body, KIND_REPLY, ctx->self, id.bits);
    if (!job) {
        actor_timer_end(shard, deadline, handle_index(id.bits));
        return TYD_NO_MEMORY;
    }
    deadline->base.role = ROLE_JOB_DEADLINE;
    deadline->request.job = job;
    deadline->request.tag = def->tag;
    return TYD_OK;
}

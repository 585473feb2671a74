/* Starts jobs, and takes them back. */
#include "job/jobs.h"

#include "scheduler/delivery.h"

void jobs_init(struct jobs *self, struct shard *shard, struct workers *workers,
               struct workers *store) {
    self->pools[POOL_WORKERS] = workers;
    self->pools[POOL_STORE] = store;
    for (job_pool each = 0; each < POOLS; each++) list_init(&self->waiting[each]);
    list_init(&self->begun);
    shard->jobs = self;
}

static void job_free(struct shard *shard, tyd_job *job) {
    list_remove(&job->link);
    if (job->completion) envelope_free(shard, job->completion);
    envelope_drop_body(&shard->heap, &job->result);
    if (job->holds_catalog) hold_release(&job->work->catalog->holds);
    heap_give(&shard->heap, job, sizeof *job + job->input_size);
}

void jobs_free(struct shard *shard) {
    for (job_pool each = 0; each < POOLS; each++)
        LIST_FOR_EACH (job, &shard->jobs->waiting[each], tyd_job, link) job_free(shard, job);
    LIST_FOR_EACH (job, &shard->jobs->begun, tyd_job, link) job_free(shard, job);
}

static void hold_code(tyd_job *job) {
    if (job->holds_catalog || !job->work->catalog) return;
    hold_take(&job->work->catalog->holds);
    job->holds_catalog = true;
}

void jobs_hold_their_code(struct shard *shard) {
    LIST_FOR_EACH (job, &shard->jobs->waiting[POOL_WORKERS], tyd_job, link) hold_code(job);
    LIST_FOR_EACH (job, &shard->jobs->begun, tyd_job, link) hold_code(job);
}

typedef struct {
    int64_t limit;
    counter *under_way;
    counter *done;
    counter *limit_hits;
} pool_parts;

static pool_parts parts_of(struct shard *shard, job_pool which) {
    struct runtime_shared *shared = shard->shared;
    metrics *counts = &shard->metrics;
    if (which == POOL_WORKERS)
        return (pool_parts){shared->limits.jobs, &counts->jobs, &counts->jobs_done,
                            &counts->limit_jobs};
    return (pool_parts){shared->limits.store_requests + (int64_t)shard->jobs->unlimited,
                        &counts->store_requests, &counts->store_requests_done,
                        &counts->limit_store_requests};
}

bool jobs_are_full(struct shard *shard, job_pool which) {
    pool_parts parts = parts_of(shard, which);
    return limit_is_hit(parts.under_way, parts.limit, parts.limit_hits);
}

static void submit(struct shard *shard, tyd_job *job) {
    list_remove(&job->link);
    list_append(&shard->jobs->begun, &job->link);
    job->stage = JOB_AT_POOL;
    counter_add(parts_of(shard, job->work->pool).under_way, 1);
    shard->jobs->offloaded += job->kind == KIND_REPLY;
    shard->jobs->own += job->on_return != NULL;
    shard->jobs->unlimited += job->work->skips_limit;
    workers_submit(shard->jobs->pools[job->work->pool], job);
}

static void submit_waiting(struct shard *shard, job_pool which) {
    pool_parts parts = parts_of(shard, which);
    for (tyd_job *job; counter_get(parts.under_way) < (uint64_t)parts.limit &&
                       (job = LIST_FIRST(&shard->jobs->waiting[which], tyd_job, link));)
        submit(shard, job);
}

tyd_job *job_new(struct shard *shard, const struct work *work, size_t input_size) {
    tyd_job *job = heap_take(&shard->heap, sizeof *job + input_size);
    if (!job) return NULL;
    *job = (tyd_job){.work = work,
                     .home = shard,
                     .returns = &shard->jobs->returned,
                     .is_wanted = true,
                     .kind = KIND_REPLY,
                     .input_size = input_size};
    list_init(&job->link);
    if (UNLIKELY(work->catalog != shard->catalog)) hold_code(job);
    return job;
}

tyd_job *job_with(struct shard *shard, const struct work *work, tyd_bytes input) {
    tyd_job *job = job_new(shard, work, input.size);
    if (job && input.size > 0) memcpy(job->input, input.data, input.size);
    return job;
}

void job_queue(struct shard *shard, tyd_job *job) {
    job_pool which = job->work->pool;
    if (job->work->skips_limit) {
        submit(shard, job);
        return;
    }
    list_append(&shard->jobs->waiting[which], &job->link);
    submit_waiting(shard, which);
    counter_add(parts_of(shard, which).limit_hits, job->stage == JOB_WAITING);
}

static tyd_job *address(struct shard *shard, tyd_job *job, envelope_kind kind, uint64_t actor,
                        uint64_t token) {
    if (!job) return NULL;
    job->kind = kind;
    job->completion = envelope_new(shard, kind, actor);
    if (!job->completion) {
        job_free(shard, job);
        return NULL;
    }
    job->completion->token = token;
    return job;
}

tyd_job *job_queue_for(struct shard *shard, tyd_job *job, envelope_kind kind, uint64_t actor,
                       uint64_t token) {
    if (!address(shard, job, kind, actor, token)) return NULL;
    job_queue(shard, job);
    return job;
}

tyd_job *job_hold_for(struct shard *shard, tyd_job *job, uint64_t actor, uint64_t token) {
    if (!address(shard, job, KIND_REPLY, actor, token)) return NULL;
    job->stage = JOB_HELD;
    list_append(&shard->jobs->begun, &job->link);
    return job;
}

NOINLINE void job_abandon(struct shard *shard, tyd_job *job) {
    if (job->stage == JOB_AT_POOL || job->stage == JOB_HELD) {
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
    job_conclude(shard, job, completion);
    deliver_or_return(shard, completion);
}

void job_let_go(struct shard *shard, tyd_job *job, tyd_status outcome) {
    CHECK(job->stage == JOB_HELD);
    list_remove(&job->link);
    job->stage = outcome == TYD_OK ? JOB_WAITING : JOB_DONE;
    job->result.status = status_on_wire(outcome);
    if (outcome == TYD_OK) {
        job_queue(shard, job);
    } else {
        (job->is_abandoned ? job_free : announce)(shard, job);
    }
}

void jobs_receive(struct shard *shard) {
    if (LIKELY(!jobs_have_returned(shard))) return;
    for (tyd_job *job = job_stack_take_all(&shard->jobs->returned), *next; job; job = next) {
        next = job->next;
        CHECK(job->stage == JOB_AT_POOL);
        job->stage = JOB_DONE;
        pool_parts parts = parts_of(shard, job->work->pool);
        counter_subtract(parts.under_way, 1);
        counter_add(parts.done, 1);
        counter_add(&shard->metrics.store_failures,
                    job->work->pool == POOL_STORE && job->result.status == TYD_STORE_FAILED);
        shard->jobs->offloaded -= job->kind == KIND_REPLY;
        shard->jobs->own -= job->on_return != NULL;
        shard->jobs->unlimited -= job->work->skips_limit;
        if (!job->is_abandoned) {
            announce(shard, job);
        } else {
            counter_add(&shard->metrics.late_replies, job->kind != KIND_TIMER);
            job_free(shard, job);
        }
    }
    for (job_pool each = 0; each < POOLS; each++) submit_waiting(shard, each);
}

/* Until persistent actors stop, timers go on firing, so their jobs and the saves that they cause
 * never end. */
bool jobs_are_idle(const struct shard *shard) {
    if (shard->phase == PHASE_STOP_PERSISTENT)
        return counter_get(&shard->metrics.jobs) + counter_get(&shard->metrics.store_requests) == 0;
    return shard->jobs->offloaded == (shard->phase == PHASE_RUNNING ? 0 : shard->jobs->own);
}

void jobs_validate(const struct shard *shard) {
    uint64_t at_pool[POOLS] = {0}, own = 0;
    LIST_FOR_EACH (job, &shard->jobs->begun, tyd_job, link) {
        CHECK(job->stage == JOB_AT_POOL || job->stage == JOB_HELD ||
              (job->stage == JOB_DONE && job->kind == KIND_TIMER));
        at_pool[job->work->pool] += job->stage == JOB_AT_POOL;
        own += job->on_return != NULL;
    }
    CHECK(at_pool[POOL_WORKERS] == counter_get(&shard->metrics.jobs));
    CHECK(at_pool[POOL_STORE] == counter_get(&shard->metrics.store_requests));
    CHECK(own == shard->jobs->own && own <= shard->jobs->offloaded);
}

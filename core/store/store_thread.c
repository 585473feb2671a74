/* Groups requests into transactions, and answers only after the commit. */
#include "store/store_thread.h"

#include "base/clock.h"
#include "base/thread.h"
#include "scheduler/shard.h"
#include "store/batch.h"
#include "store/requests.h"

/* A transaction takes no more jobs once it has this many bytes of them. */
enum { GROUP_BYTES = 32 << 20 };

#define RETRY_DELAY TYD_SEC(1)
#define IDLE_CHECK_DELAY TYD_SEC(1)

static void append(job_list *jobs, tyd_job *job) {
    job->next = NULL;
    *(jobs->first ? &jobs->last->next : &jobs->first) = job;
    jobs->last = job;
}

static tyd_job *take(job_list *jobs) {
    tyd_job *job = jobs->first;
    if (job) jobs->first = job->next;
    return job;
}

/* Moves what is queued to the end of `taken`, but for the loads, which it returns. */
static job_list take_queued(struct store *self) {
    job_list loads = {0};
    for (tyd_job *job = workers_claim_all(&self->queue), *next; job; job = next) {
        next = job->next;
        append(request_is_load(job) ? &loads : &self->taken, job);
    }
    return loads;
}

typedef struct {
    struct store *store;
    job_list jobs;
    bool writes;
    job_list loads; /* that came meanwhile, and could not be carried out */
} group;

/* A load reads nothing that the open transaction writes, so it need not wait for the commit. A
 * back end that reads in batches would have to ask for each one, and is quick until its commit. */
static bool serve_new_loads(group *self) {
    if (!self->writes || self->store->backend->ops->expect ||
        !atomic_load_explicit(&self->store->queue.submitted, memory_order_relaxed))
        return true;
    self->loads = take_queued(self->store);
    while (self->loads.first && request_carry_out(self->store, self->loads.first))
        job_return(take(&self->loads));
    return !self->loads.first;
}

static bool carry_out_all(struct backend *backend, void *context) {
    group *self = context;
    if (!self->jobs.first) store_new_version(self->store); /* a probe must commit something */
    for (tyd_job *job = self->jobs.first; job && backend->ops->expect; job = job->next)
        request_announce(backend, job);
    for (tyd_job *job = self->jobs.first; job; job = job->next) {
        if (!request_carry_out(self->store, job) || !serve_new_loads(self)) return false;
    }
    return true;
}

/* A read that works says nothing of writes that have failed. */
static void note_health(struct store *self, const tyd_error *fault, bool writes, tyd_time now) {
    bool is_well = !fault->message[0];
    if (!writes && atomic_load(&self->is_failing)) return;
    if (writes) atomic_store(&self->is_failing, !is_well);
    self->retry_at = is_well ? TYD_FOREVER : now + RETRY_DELAY;
    if (strcmp(fault->message, self->fault.message) == 0) return;
    logger_print(self->log, logger_write, is_well ? TYD_LOG_WARNING : TYD_LOG_ERROR, LOG_NO_CORE,
                 "%s", is_well ? "the store works again" : fault->message);
    pthread_mutex_lock(&self->fault_lock);
    self->fault = *fault;
    pthread_mutex_unlock(&self->fault_lock);
}

/* A read is tried alone, unless it could miss a commit that waits. A plain write is not: it may be
 * on the disk. */
static void settle_failed(struct store *self, tyd_job *job) {
    if (request_is_commit(job)) {
        self->has_failed_keys = self->has_failed_keys || request_has_keys(job);
        append(&self->failed_commits, job);
        return;
    }
    group alone = {self, .writes = false};
    append(&alone.jobs, job);
    if (job->work->is_write || !atomic_load(&self->is_open) ||
        (self->has_failed_keys && request_has_keys(job)) || request_reads_mail(job) ||
        store_transact(self, false, carry_out_all, &alone, NULL) != TYD_OK) {
        tyd_job_reply(job, TYD_NO_BODY);
        job->result.status = TYD_STORE_FAILED;
    }
    job_return(job);
}

static bool is_held_up(const struct store *self) {
    return self->has_doubted || self->failed_commits.first;
}

static void serve_group(group *self, tyd_time now) {
    struct store *store = self->store;
    tyd_error fault = {""};
    group_outcome outcome = GROUP_FAILED;
    if (!is_held_up(store)) {
        outcome = store_transact_group(store, self->writes, carry_out_all, self, &fault);
        note_health(store, &fault, self->writes, now);
    }
    while (self->loads.first) settle_failed(store, take(&self->loads));
    if (outcome == GROUP_IN_DOUBT) {
        store->doubted = self->jobs;
        store->has_doubted = true;
        return;
    }
    for (tyd_job *job; (job = take(&self->jobs));) {
        if (outcome == GROUP_DONE) {
            job_return(job);
        } else {
            settle_failed(store, job);
        }
    }
}

static void serve(struct store *self, job_list jobs, tyd_time now) {
    while (jobs.first) {
        group next = {self, .writes = false};
        for (size_t bytes = 0; jobs.first && bytes < GROUP_BYTES;) {
            bytes += jobs.first->input_size;
            next.writes |= jobs.first->work->is_write;
            append(&next.jobs, take(&jobs));
        }
        serve_group(&next, now);
    }
}

/* False if that is still unknown. Jobs that have not committed are left in `doubted`. */
static bool settle_doubted(struct store *self, tyd_time now) {
    tyd_error fault;
    group_outcome outcome = store_settle_group(self, &fault);
    if (outcome == GROUP_IN_DOUBT) {
        note_health(self, &fault, true, now);
        /* It will never be known, so those that can be told of a doubt are. */
        while (atomic_load(&self->is_fenced) && self->doubted.first)
            settle_failed(self, take(&self->doubted));
        return false;
    }
    self->has_doubted = false;
    while (outcome == GROUP_DONE && self->doubted.first) job_return(take(&self->doubted));
    return true;
}

/* A server that is not ready gets no clients, so with no commit to try, it must see for itself that
 * its store is well. It probes with a write that changes no entry. */
static void retry(struct store *self, tyd_time now) {
    if (self->has_doubted && !settle_doubted(self, now)) return;
    job_list commits = {0};
    while (self->doubted.first) append(&commits, take(&self->doubted));
    while (self->failed_commits.first) append(&commits, take(&self->failed_commits));
    self->has_failed_keys = false;
    if (commits.first) {
        serve(self, commits, now);
    } else {
        serve_group(&(group){self, .writes = true}, now);
    }
}

void store_begin_round(struct store *self) {
    workers_note_taking(&self->queue);
    atomic_fetch_add(&self->rounds_begun, 1);
    job_list loads = take_queued(self);
    if (!loads.first) return;
    loads.last->next = self->taken.first;
    self->taken = (job_list){loads.first, self->taken.first ? self->taken.last : loads.last};
}

void store_finish_round(struct store *self, tyd_time now) {
    job_list loads = {0}, rest = self->taken;
    self->taken.first = NULL;
    while (rest.first && request_is_load(rest.first)) append(&loads, take(&rest));
    serve(self, loads, now);
    if (self->retry_at <= now) retry(self, now);
    serve(self, rest, now);
    if (is_held_up(self)) return;
    atomic_store(&self->rounds_committed, atomic_load(&self->rounds_begun));
    for (uint32_t core = 0; core < self->shared->core_count; core++) {
        struct shard *shard = self->shared->shards[core];
        if (atomic_load(&shard->awaits_commit)) shard_wake(shard);
    }
}

static bool do_nothing(struct backend *backend, void *context) {
    return true;
}

/* A lone server's lock on a database ends with its connection, so it notices a restart even while
 * it is idle. A transaction with nothing in it connects again, and otherwise sends nothing. */
static void await_work(struct store *self) {
    if (!self->url || self->run || self->retry_at != TYD_FOREVER) {
        semaphore_wait_until(&self->queue.pending, self->retry_at);
    } else if (!semaphore_wait_until(&self->queue.pending, clock_monotonic() + IDLE_CHECK_DELAY) &&
               store_transact(self, false, do_nothing, NULL, NULL) != TYD_OK) {
        self->retry_at = clock_monotonic();
    }
}

static void *run(void *argument) {
    struct store *self = argument;
    while (!atomic_load(&self->may_end)) {
        if (!self->taken.first) await_work(self);
        store_begin_round(self);
        store_finish_round(self, clock_monotonic());
    }
    return NULL;
}

int store_start(struct store *self) {
    int failure = thread_start(&self->thread, "tyd-store", run, self);
    self->has_thread = !failure;
    return failure;
}

bool store_join(struct store *self, tyd_time deadline) {
    atomic_store(&self->may_end, true);
    sem_post(&self->queue.pending);
    return !self->has_thread || thread_join(self->thread, deadline);
}

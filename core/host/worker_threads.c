/* Runs jobs, and the store, on threads that are pinned to no core. */
#include "host/worker_threads.h"

#include "base/clock.h"
#include "base/thread.h"
#include "common/error.h"

/* Longer than a failed save waits, since its retry says more than a small probe can. */
#define PROBE_DELAY TYD_SEC(2)

static void run_jobs(void *argument) {
    struct workers *workers = argument;
    for (;;) {
        semaphore_wait(&workers->pending);
        tyd_job *job = workers_take(workers);
        if (!job) return;
        thread_role.job = job;
        job_run(job);
        thread_role.job = NULL;
        job_return(job);
    }
}

static void *run_worker(void *workers) {
    signals_run_guarded(run_jobs, workers);
    return NULL;
}

/* A server that is not ready gets no clients, so it must see for itself that its store is well. */
static void wait_for_jobs(struct store *store, sem_t *pending, tyd_time *probe_at) {
    if (!store->fault.message[0]) {
        *probe_at = TYD_FOREVER;
        semaphore_wait(pending);
        return;
    }
    *probe_at = MIN(*probe_at, clock_monotonic() + PROBE_DELAY);
    if (semaphore_wait_until(pending, *probe_at) && clock_monotonic() < *probe_at) return;
    *probe_at = TYD_FOREVER;
    if (!store->has_tried_to_write) store_probe(store);
    store->has_tried_to_write = false;
}

/* The semaphore is posted for each job, and one turn takes them all, so many turns find none. */
static void *run_store(void *argument) {
    tyd_runtime *runtime = argument;
    struct workers *jobs = &runtime->shared.store_queue;
    for (tyd_time probe_at = TYD_FOREVER; !atomic_load(&runtime->store_may_end);) {
        wait_for_jobs(&runtime->store, &jobs->pending, &probe_at);
        store_serve(&runtime->store, workers_claim_all(jobs));
    }
    return NULL;
}

tyd_status worker_threads_start(tyd_runtime *runtime, tyd_error *error) {
    struct runtime_shared *shared = &runtime->shared;
    int refusal = thread_start(&runtime->store_thread, "tyd-store", run_store, runtime);
    if (refusal)
        return FAIL(error, TYD_FAILED, "can't start the store's thread: %s",
                    strerrordesc_np(refusal));
    runtime->has_store_thread = true;
    if (shared->first_catalog.work_count == 0) return TYD_OK;
    size_t wanted = (size_t)shared->limits.workers;
    runtime->worker_threads = calloc(wanted, sizeof *runtime->worker_threads);
    if (!runtime->worker_threads) return FAIL_NO_MEMORY(error);

    for (; runtime->worker_count < wanted; runtime->worker_count++) {
        int failure = thread_start(&runtime->worker_threads[runtime->worker_count], "tyd-worker",
                                   run_worker, &shared->workers);
        if (failure) {
            return FAIL(error, TYD_FAILED, "can't start %zu workers: %s", wanted,
                        strerrordesc_np(failure));
        }
    }
    return TYD_OK;
}

bool worker_threads_join(tyd_runtime *runtime, tyd_time deadline) {
    for (size_t i = 0; i < runtime->worker_count; i++) sem_post(&runtime->shared.workers.pending);
    atomic_store(&runtime->store_may_end, true);
    sem_post(&runtime->shared.store_queue.pending);
    bool all_ended = !runtime->has_store_thread || thread_join(runtime->store_thread, deadline);
    for (size_t i = 0; i < runtime->worker_count; i++) {
        all_ended &= thread_join(runtime->worker_threads[i], deadline);
    }
    free(runtime->worker_threads);
    return all_ended;
}

/* Runs jobs, and the store, on threads that are pinned to no core. */
#include "host/worker_threads.h"

#include "base/thread.h"
#include "common/error.h"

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

tyd_status worker_threads_start(tyd_runtime *runtime, tyd_error *error) {
    int refusal = store_start(&runtime->store);
    if (refusal)
        return FAIL(error, TYD_FAILED, "can't start the store's thread: %s",
                    strerrordesc_np(refusal));
    return catalog_has_work(&runtime->shared.first_catalog) ? workers_start(runtime, error)
                                                            : TYD_OK;
}

tyd_status workers_start(tyd_runtime *runtime, tyd_error *error) {
    size_t wanted = (size_t)runtime->shared.limits.workers;
    if (!runtime->worker_threads)
        runtime->worker_threads = calloc(wanted, sizeof *runtime->worker_threads);
    if (!runtime->worker_threads) return FAIL_NO_MEMORY(error);

    for (; runtime->worker_count < wanted; runtime->worker_count++) {
        int failure = thread_start(&runtime->worker_threads[runtime->worker_count], "tyd-worker",
                                   run_worker, &runtime->workers);
        if (failure)
            return FAIL(error, TYD_FAILED, "can't start %zu workers: %s", wanted,
                        strerrordesc_np(failure));
    }
    return TYD_OK;
}

bool worker_threads_join(tyd_runtime *runtime, tyd_time deadline) {
    for (size_t i = 0; i < runtime->worker_count; i++) sem_post(&runtime->workers.pending);
    bool all_ended = store_join(&runtime->store, deadline);
    for (size_t i = 0; i < runtime->worker_count; i++)
        all_ended &= thread_join(runtime->worker_threads[i], deadline);
    free(runtime->worker_threads);
    return all_ended;
}

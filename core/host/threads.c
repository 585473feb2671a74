/* Runs each core on a pinned thread of its own. */
#include "host/threads.h"

#include <stdio.h>

#include "base/thread.h"
#include "common/error.h"
#include "host/cpus.h"
#include "host/worker_threads.h"
#include "reactor/system.h"
#include "runtime/step.h"

/* For a core to notice that the runtime is done. */
#define JOIN_PATIENCE TYD_MS(500)

typedef int reactor_maker(struct reactor **made);

struct core_thread {
    struct core *core;
    reactor_maker *make_reactor;
    struct reactor *reactor;
    int failure;
    sem_t verdict; /* posted once every thread has tried to make its reactor */
    bool may_run;
};

static void step_until_done(void *argument) {
    struct core *core = argument;
    thread_role = (struct thread_role){
        .shard = &core->shard, &core->runtime->watchdog.cores[core->shard.core].stack_request};
    for (tyd_time deadline = DO_NOT_WAIT; core->shard.phase != PHASE_DONE;)
        deadline = core_step(core, deadline);
    thread_role = (struct thread_role){0};
    atomic_store(&core->has_ended, true);
}

static void *run_core(void *argument) {
    struct core_thread *self = argument;
    struct core *core = self->core;
    clockid_t cpu_clock;
    if (pthread_getcpuclockid(pthread_self(), &cpu_clock) == 0)
        atomic_store(&core->cpu_clock, cpu_clock);
    int unpinned = core->runtime->is_pinned ? cpus_pin(core->shard.core) : 0;
    if (unpinned)
        tyd_runtime_log(core->runtime, TYD_LOG_WARNING, "can't pin core %u: %s", core->shard.core,
                        strerrordesc_np(unpinned));
    /* A ring must be made by the thread that will use it. */
    self->failure = self->make_reactor(&self->reactor);
    sem_post(&core->runtime->news);
    semaphore_wait(&self->verdict);

    if (self->may_run) {
        signals_run_guarded(step_until_done, core);
    } else if (self->reactor) {
        self->reactor->ops->destroy(self->reactor);
    }
    return NULL;
}

/* Every core gets this kind of reactor, or none does. Returns 0 or an errno value. */
static int launch_with(tyd_runtime *runtime, reactor_maker *make_reactor) {
    struct core_thread *threads = runtime->driver_state;
    CHECK(runtime->shared.core_count > 0);
    int failure = 0;
    uint32_t started = 0;
    while (started < runtime->shared.core_count && !failure) {
        struct core_thread *self = &threads[started];
        *self =
            (struct core_thread){.core = &runtime->cores[started], .make_reactor = make_reactor};
        sem_init(&self->verdict, 0, 0);
        char name[sizeof "tyd-core-4294967295"];
        snprintf(name, sizeof name, "tyd-core-%u", started);
        failure = thread_start(&self->core->thread, name, run_core, self);
        if (failure) break;
        started++;
        semaphore_wait(&runtime->news);
        failure = self->failure;
    }
    for (uint32_t i = 0; i < started && !failure; i++)
        core_attach(threads[i].core, threads[i].reactor);
    if (!failure) atomic_store(&runtime->backend_name, threads[0].reactor->ops->name);

    for (uint32_t i = 0; i < started; i++) {
        threads[i].may_run = !failure;
        sem_post(&threads[i].verdict);
        if (failure) pthread_join(threads[i].core->thread, NULL);
    }
    return failure;
}

static tyd_status launch_backend(tyd_runtime *runtime, tyd_error *error) {
    if (runtime->backend != TYD_BACKEND_EPOLL) {
        int failure = launch_with(runtime, uring_reactor_create);
        if (!failure) return TYD_OK;
        if (runtime->backend == TYD_BACKEND_IO_URING) {
            return FAIL(error, TYD_FAILED,
                        "can't use io_uring: %s; it needs Linux 6.1, and some containers refuse "
                        "it. Choose the back end auto or epoll",
                        strerrordesc_np(failure));
        }
        tyd_runtime_log(runtime, TYD_LOG_INFO, "can't use io_uring (%s), so using epoll",
                        strerrordesc_np(failure));
    }
    int failure = launch_with(runtime, epoll_reactor_create);
    if (!failure) return TYD_OK;
    return FAIL(error, TYD_FAILED, "can't start the cores: %s", strerrordesc_np(failure));
}

static tyd_status launch(tyd_runtime *runtime, tyd_error *error) {
    uint32_t cores = runtime->shared.core_count;
    uint32_t cpus = cpus_usable();
    runtime->is_pinned = cores <= cpus && cpus_are_filled_by(cores);
    if (cores > cpus)
        tyd_runtime_log(runtime, TYD_LOG_WARNING,
                        "%u cores on %u CPUs: they run unpinned, and take turns", cores, cpus);
    tz_database *zones = &runtime->zones;
    if (!zones->is_loaded && !tz_database_load(zones, tz_database_folder()))
        return FAIL_NO_MEMORY(error);
    runtime->driver_state = calloc(cores, sizeof(struct core_thread));
    if (!runtime->driver_state) return FAIL_NO_MEMORY(error);
    tyd_status status = worker_threads_start(runtime, error);
    if (status == TYD_OK) status = launch_backend(runtime, error);
    if (status != TYD_OK) {
        worker_threads_join(runtime, TYD_FOREVER);
        free(runtime->driver_state);
        return status;
    }
    for (uint32_t i = 0; i < cores; i++)
        runtime->watchdog.cores[i].thread = runtime->cores[i].thread;
    int failure =
        watchdog_start(&runtime->watchdog, &runtime->shared,
                       runtime->shared.leaves_signals ? NULL : &runtime->loaded_code.lock);
    if (failure)
        tyd_runtime_log(runtime, TYD_LOG_WARNING, "can't start the watchdog: %s",
                        strerrordesc_np(failure));
    return TYD_OK;
}

static tyd_time now(const tyd_runtime *runtime) {
    return clock_monotonic();
}

static bool await(tyd_runtime *runtime, sem_t *semaphore, tyd_time deadline) {
    return semaphore_wait_until(semaphore, deadline) && clock_monotonic() < deadline;
}

static bool join(tyd_runtime *runtime, bool is_clean) {
    watchdog_stop(&runtime->watchdog);
    tyd_time deadline = is_clean ? TYD_FOREVER : clock_monotonic() + JOIN_PATIENCE;
    bool all_ended = true;
    for (uint32_t i = 0; i < runtime->shared.core_count; i++)
        all_ended &= thread_join(runtime->cores[i].thread, deadline);
    all_ended &= worker_threads_join(runtime, deadline);
    if (all_ended) free(runtime->driver_state);
    return all_ended;
}

const struct driver thread_driver = {launch, now, await, join, .has_threads = true};

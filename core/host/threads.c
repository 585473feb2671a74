/* Runs each core on a pinned thread of its own. */
#include "host/threads.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "host/core.h"
#include "host/cpus.h"
#include "host/worker_threads.h"
#include "reactor/system.h"

/* For a core to notice that the runtime is done. */
#define JOIN_PATIENCE TYD_MS(500)

typedef int reactor_maker(struct reactor **made);

struct core_thread {
    struct core *core;
    pthread_t thread;
    reactor_maker *make_reactor;
    struct reactor *reactor;
    int failure;
    sem_t verdict; /* posted once every thread has tried to make its reactor */
    bool may_run;
};

static void *run_core(void *argument) {
    struct core_thread *self = argument;
    struct core *core = self->core;
    int unpinned = core->runtime->is_pinned ? cpus_pin(core->shard->core) : 0;
    if (unpinned) {
        tyd_runtime_log(core->runtime, TYD_LOG_WARNING, "can't pin core %u: %s", core->shard->core,
                        strerrordesc_np(unpinned));
    }
    /* A ring must be made by the thread that will use it. */
    self->failure = self->make_reactor(&self->reactor);
    sem_post(&core->runtime->news);
    semaphore_wait(&self->verdict);

    if (self->may_run) {
        for (tyd_time deadline = DO_NOT_WAIT; core->phase != PHASE_DONE;) {
            deadline = core_step(core, deadline);
        }
    } else if (self->reactor) {
        self->reactor->ops->destroy(self->reactor);
    }
    return NULL;
}

/* Every core gets this kind of reactor, or none does. Returns 0 or an errno value. */
static int launch_with(tyd_runtime *runtime, reactor_maker *make_reactor) {
    struct core_thread *threads = runtime->driver_state;
    CHECK(runtime->commons.core_count > 0);
    int failure = 0;
    uint32_t started = 0;
    while (started < runtime->commons.core_count && !failure) {
        struct core_thread *self = &threads[started];
        *self =
            (struct core_thread){.core = &runtime->cores[started], .make_reactor = make_reactor};
        sem_init(&self->verdict, 0, 0);
        char name[sizeof "tyd-core-4294967295"];
        snprintf(name, sizeof name, "tyd-core-%u", started);
        failure = thread_start(&self->thread, name, run_core, self);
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
        if (failure) pthread_join(threads[i].thread, NULL);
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
    uint32_t cores = runtime->commons.core_count;
    uint32_t cpus = cpus_usable();
    runtime->is_pinned = cores <= cpus;
    if (!runtime->is_pinned) {
        tyd_runtime_log(runtime, TYD_LOG_WARNING,
                        "%u cores on %u CPUs: they run unpinned, and take turns", cores, cpus);
    }
    if (!atlas_load(&runtime->commons.zones, atlas_folder())) return FAIL_NO_MEMORY(error);
    runtime->driver_state = calloc(cores, sizeof(struct core_thread));
    if (!runtime->driver_state) return FAIL_NO_MEMORY(error);
    tyd_status status = worker_threads_start(runtime, error);
    if (status == TYD_OK) status = launch_backend(runtime, error);
    if (status != TYD_OK) {
        worker_threads_join(runtime, NULL);
        free(runtime->driver_state);
    }
    return status;
}

static tyd_time now(const tyd_runtime *runtime) {
    return clock_monotonic();
}

/* The waits on CLOCK_MONOTONIC are unknown to ThreadSanitizer, so deadlines are translated. */
static struct timespec on_wall_clock(tyd_time deadline) {
    tyd_duration left = MAX(deadline - clock_monotonic(), 0);
    return time_to_timespec(clock_read(CLOCK_REALTIME) + MIN(left, TYD_SEC(1)));
}

static bool await_news(tyd_runtime *runtime, tyd_time deadline) {
    struct timespec until = on_wall_clock(deadline);
    sem_timedwait(&runtime->news, &until);
    return clock_monotonic() < deadline;
}

static bool join(tyd_runtime *runtime, bool is_clean) {
    struct core_thread *threads = runtime->driver_state;
    struct timespec until = on_wall_clock(clock_monotonic() + JOIN_PATIENCE);
    bool all_ended = true;
    for (uint32_t i = 0; i < runtime->commons.core_count; i++) {
        all_ended &= thread_join(threads[i].thread, is_clean ? NULL : &until);
    }
    all_ended &= worker_threads_join(runtime, is_clean ? NULL : &until);
    if (all_ended) free(threads);
    return all_ended;
}

const struct driver thread_driver = {launch, now, await_news, join};

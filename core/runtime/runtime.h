/* A runtime: its cores, the phases that they go through together, and what drives them. */
#pragma once

#include "cluster/state.h"
#include "diagnostics/watchdog.h"
#include "event/state.h"
#include "job/jobs.h"
#include "lifecycle/heirs.h"
#include "net/client/state.h"
#include "persist/state.h"
#include "reload/loaded_code.h"
#include "request/state.h"
#include "scheduler/core_query.h"
#include "scheduler/profile.h"
#include "store/store_thread.h"
#include "timer/state.h"
#include "turn/state.h"

struct core {
    struct shard shard;
    struct turns turns;
    struct profile profile;
    struct core_queries queries;
    struct jobs jobs;
    struct actor_timers timers;
    struct requests requests;
    struct heirs heirs;
    struct events events;
    struct records records;
    struct switching switching;
    struct gateway gateway;

    tyd_runtime *runtime;
    pthread_t thread;
    _Atomic clockid_t cpu_clock; /* of that thread, or 0 */
    _Atomic bool has_ended;

    /* See phases.h. */
    tyd_time phase_deadline; /* as it last saw that */
    bool is_cold;            /* one of its services has yet to start */
    bool is_to_listen;       /* once no core is cold */
    _Atomic tyd_status start_status;
    tyd_error start_error;

    /* While anyone waits for quiet: 0 if it has work, else its phase and its count of steps. */
    _Atomic uint64_t quiet_mark;
    _Atomic bool has_drainers; /* as of that mark */
};

/* Runs the cores: on threads, or in a simulation. */
struct driver {
    /* Gives each core a reactor with core_attach, and sets it stepping. */
    tyd_status (*launch)(tyd_runtime *runtime, tyd_error *error);
    tyd_time (*now)(const tyd_runtime *runtime);
    /* Returns once a core may have posted the semaphore, or false at the deadline. */
    bool (*await)(tyd_runtime *runtime, sem_t *semaphore, tyd_time deadline);
    /* In PHASE_DONE. Unless the shutdown was clean a core may never end, and this returns false. */
    bool (*join)(tyd_runtime *runtime, bool is_clean);
    bool has_threads;
};

struct tyd_runtime {
    _Atomic runtime_phase phase;
    _Atomic tyd_time phase_deadline;
    _Atomic runtime_phase overran; /* the first phase to run out of time */
    _Atomic bool start_has_failed;
    _Atomic uint32_t cold_cores;
    _Atomic(const char *) backend_name;
    bool is_prepared;
    bool is_abandoned; /* a core never ended, so nothing can be freed */
    const struct driver *driver;
    void *driver_state;
    sem_t news; /* posted by each core that goes quiet */
    struct core *cores;
    struct workers workers;
    pthread_t *worker_threads;
    size_t worker_count;
    struct store store;
    struct persistence persistence;
    struct drain_counts drains;
    struct audiences *audiences;
    tz_database zones;
    struct watchdog watchdog;
    struct loaded_code loaded_code;
    _Atomic bool is_reloading;
    tyd_setting_source setting_source;

    tyd_backend backend;
    bool is_pinned;
    tyd_limits given_limits; /* without their defaults */
    struct admission admission;

    struct runtime_shared shared;
};

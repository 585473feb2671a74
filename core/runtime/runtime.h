/* A runtime: its cores, the phases that they go through together, and what drives them. */
#pragma once

#include <semaphore.h>

#include "base/address.h"
#include "diagnostics/signals.h"
#include "diagnostics/watchdog.h"
#include "net/client/gateway.h"
#include "persist/records.h"
#include "reload/loaded_code.h"
#include "scheduler/core_query.h"
#include "store/store_thread.h"

typedef enum {
    PHASE_CREATED,
    PHASE_START_MODULES,
    PHASE_START_SERVICES,
    PHASE_RUNNING,
    PHASE_DRAIN,
    PHASE_REST_GATHERERS, /* while those that their stop hooks ask for state are still there */
    PHASE_SETTLE_ACTORS,
    PHASE_STOP_CLIENTS_ACTORS,
    PHASE_STOP_ACTORS,
    PHASE_REST_BEFORE_SERVICES,
    PHASE_SETTLE_SERVICES,
    PHASE_STOP_SERVICES,
    PHASE_REST_AFTER_SERVICES,
    PHASE_SETTLE_PERSISTENT,
    PHASE_STOP_PERSISTENT,
    PHASE_STOP_MODULES,
    PHASE_CLOSE_CLIENTS,
    PHASE_DONE,
} runtime_phase;

struct core {
    alignas(CACHE_LINE) tyd_runtime *runtime;
    struct shard *shard;
    runtime_phase phase;
    tyd_time phase_deadline; /* as it last saw that */
    _Atomic bool has_ended;
    size_t modules_started;
    bool is_cold;      /* one of its services has yet to start */
    bool is_to_listen; /* once no core is cold */
    _Atomic tyd_status start_status;
    tyd_error start_error;
    /* While anyone waits for quiet: 0 if it has work, else its phase and its count of steps. */
    _Atomic uint64_t quiet_mark;
    _Atomic bool has_drainers; /* as of that mark */
    pthread_t thread;
    _Atomic clockid_t cpu_clock; /* of that thread, or 0 */
    bool was_busy;               /* the last step left work */
    struct core_queries queries;
    struct watchdog_state watchdog_state;
    struct stack_request stack_request;
    struct gateway gateway;
    struct records records;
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
    pthread_t *worker_threads;
    size_t worker_count;
    struct store store;
    pthread_t store_thread;
    bool has_persistent_type;
    bool has_store_thread;
    _Atomic bool store_may_end;
    struct watchdog watchdog;
    struct loaded_code loaded_code;
    _Atomic bool is_reloading;

    tyd_backend backend;
    bool is_pinned;
    bool leaves_signals;
    bool listens;
    endpoint address;
    char address_text[ENDPOINT_TEXT_SIZE];
    int listener;            /* -1 once core 0 has it */
    tyd_limits given_limits; /* without their defaults */
    struct admission admission;

    struct runtime_shared shared;
};

/* `virtual_now` is a simulation's clock, or NULL. */
tyd_status runtime_create(const tyd_runtime_def *def, const struct driver *driver,
                          const tyd_time *virtual_now, tyd_runtime **made, tyd_error *error);

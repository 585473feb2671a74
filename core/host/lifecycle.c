/* Starts and stops a runtime, by leading its cores from one phase to the next. */
#include "base/clock.h"
#include "common/error.h"
#include "host/quiet.h"
#include "net/listener.h"
#include "store/keys.h"

static void announce(tyd_runtime *runtime, runtime_phase phase) {
    atomic_store(&runtime->phase, phase);
    for (uint32_t i = 0; i < runtime->commons.core_count; i++)
        shard_wake(runtime->commons.shards[i]);
}

/* False if the cores are not through the phase by the deadline. */
static bool go_through(tyd_runtime *runtime, runtime_phase phase, tyd_time deadline) {
    atomic_store(&runtime->phase_deadline, deadline);
    announce(runtime, phase);
    while (!all_are_quiet(runtime, phase)) {
        if (!runtime->driver->await(runtime, &runtime->news, deadline))
            return all_are_quiet(runtime, phase);
    }
    return true;
}

static const struct {
    runtime_phase phase;
    int percent; /* of the timeout, by when it should be over: later phases get their turn too */
    const char *task;
} shutdown_plan[] = {
    {PHASE_DRAIN, 50, "draining mailboxes"},
    {PHASE_STOP_PERSISTENT, 70, "stopping persistent actors"},
    {PHASE_STOP_ACTORS, 80, "stopping actors"},
    {PHASE_STOP_SERVICES, 90, "stopping services, or saving"},
    {PHASE_STOP_MODULES, 93, "stopping modules"},
    {PHASE_CLOSE_CLIENTS, 100, "closing clients"},
};

/* Each core names its own stragglers as it goes on. One that is stuck can't, so this names its
 * code. */
static tyd_status overrun(tyd_runtime *runtime, runtime_phase phase, const char *task,
                          tyd_error *error) {
    atomic_store(&runtime->overran, phase);
    uint32_t index = 0;
    while (index + 1 < runtime->commons.core_count && core_is_quiet(&runtime->cores[index], phase))
        index++;
    const struct activity *activity = &runtime->commons.shards[index]->activity;
    activity_entry last = activity_recall(activity, 0);
    bool is_running = atomic_load(&activity->is_running) && last.handler;
    char text[ACTIVITY_TEXT_SIZE];
    return FAIL(error, TYD_TIMEOUT, "shutdown ran out of time: core %u was still %s%s%s", index,
                task, is_running ? ", during " : "",
                is_running ? activity_describe(last, text) : "");
}

static tyd_status shut_down(tyd_runtime *runtime, runtime_phase first, tyd_error *error) {
    archive_seal(&runtime->archive);
    tyd_status status = TYD_OK;
    tyd_time began = runtime->driver->now(runtime);
    tyd_duration timeout = runtime->commons.limits.shutdown_timeout;
    for (size_t i = 0; i < COUNT_OF(shutdown_plan); i++) {
        runtime_phase phase = shutdown_plan[i].phase;
        tyd_time deadline = time_after(began, timeout / 100 * shutdown_plan[i].percent);
        if (phase < first || (phase == PHASE_STOP_PERSISTENT && !runtime->has_persistent_type))
            continue;
        if (go_through(runtime, phase, deadline) || status != TYD_OK) continue;
        status = overrun(runtime, phase, shutdown_plan[i].task, error);
    }
    announce(runtime, PHASE_DONE);
    for (size_t i = 0; i < DRAIN_SEATS; i++) sem_post(&runtime->commons.drains.seats[i].answered);
    runtime->is_abandoned = !runtime->driver->join(runtime, status == TYD_OK);
    return status;
}

tyd_status tyd_runtime_stop(tyd_runtime *runtime, tyd_error *error) {
    if (!runtime) return FAIL(error, TYD_INVALID, "the runtime is NULL");
    if (atomic_load(&runtime->phase) != PHASE_RUNNING) return TYD_OK;
    return shut_down(runtime, PHASE_DRAIN, error);
}

static tyd_status prepare_listener(tyd_runtime *runtime, tyd_error *error) {
    runtime->client_limit = (uint64_t)runtime->commons.limits.clients;
    tyd_status status = entrance_open(&runtime->entrance, &runtime->commons, error);
    if (status != TYD_OK || !runtime->listens) return status;
    uint64_t capacity = listener_capacity(runtime->commons.core_count);
    if (capacity < runtime->client_limit) {
        runtime->client_limit = capacity;
        tyd_runtime_log(runtime, TYD_LOG_INFO, "the file limit leaves room for %llu clients",
                        (unsigned long long)capacity);
    }
    status = listener_open(&runtime->address, &runtime->listener, error);
    endpoint_format(&runtime->address, runtime->address_text);
    return status;
}

/* A persistent type's timers may be due, so that is the store's first use. The digest has OpenSSL
 * read its configuration now, and not on a core. */
static tyd_status prepare_store(tyd_runtime *runtime, tyd_error *error) {
    runtime->has_persistent_type = catalog_has_persistent_type(&runtime->commons.first_catalog);
    if (!runtime->has_persistent_type) return TYD_OK;
    key_digest_of(tyd_text(""));
    for (uint32_t i = 0; i < runtime->commons.core_count; i++)
        runtime->cores[i].records.waker.scan_at = DO_NOT_WAIT;
    return keeper_open(&runtime->keeper, error);
}

static tyd_status first_failure(const tyd_runtime *runtime, tyd_error *error) {
    for (uint32_t i = 0; i < runtime->commons.core_count; i++) {
        const struct core *core = &runtime->cores[i];
        tyd_status status = atomic_load(&core->start_status);
        if (status != TYD_OK) return FAIL(error, status, "%s", core->start_error.message);
    }
    return TYD_OK;
}

static tyd_status start_phase(tyd_runtime *runtime, runtime_phase phase, tyd_error *error) {
    go_through(runtime, phase, TYD_FOREVER);
    return first_failure(runtime, error);
}

static tyd_status warm_up(tyd_runtime *runtime, tyd_error *error) {
    tyd_time deadline =
        time_after(runtime->driver->now(runtime), runtime->commons.limits.start_timeout);
    announce(runtime, PHASE_RUNNING);
    while (atomic_load(&runtime->cold_cores) > 0) {
        if (atomic_load(&runtime->start_has_failed)) return first_failure(runtime, error);
        if (runtime->driver->await(runtime, &runtime->news, deadline)) continue;
        if (atomic_load(&runtime->cold_cores) == 0) break;
        atomic_store(&runtime->overran, PHASE_RUNNING);
        return FAIL(error, TYD_TIMEOUT,
                    "a service's on_start took longer than the limit start_timeout_ms; the log "
                    "names what it awaits");
    }
    return TYD_OK;
}

tyd_status tyd_runtime_start(tyd_runtime *runtime, tyd_error *error) {
    if (!runtime) return FAIL(error, TYD_INVALID, "the runtime is NULL");
    if (atomic_load(&runtime->phase) != PHASE_CREATED) {
        return FAIL(error, TYD_INVALID, "a runtime can be started only once");
    }
    if (!runtime->leaves_signals) signals_install();
    tyd_status status =
        runtime->is_prepared ? TYD_OK : tyd_runtime_prepare(runtime, NULL, NULL, error);
    if (status == TYD_OK) status = prepare_store(runtime, error);
    if (status == TYD_OK) status = prepare_listener(runtime, error);
    if (status == TYD_OK) status = runtime->driver->launch(runtime, error);
    if (status != TYD_OK) {
        atomic_store(&runtime->phase, PHASE_DONE);
        return status;
    }

    status = start_phase(runtime, PHASE_START_MODULES, error);
    if (status == TYD_OK) status = start_phase(runtime, PHASE_START_SERVICES, error);
    if (status != TYD_OK) {
        atomic_store(&runtime->start_has_failed, true);
        shut_down(runtime, PHASE_STOP_SERVICES, NULL);
        return status;
    }
    status = warm_up(runtime, error);
    if (status != TYD_OK) shut_down(runtime, PHASE_DRAIN, NULL);
    return status;
}

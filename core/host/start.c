/* Starts a runtime, by leading its cores from one phase to the next. */
#include "common/error.h"
#include "host/listeners.h"
#include "host/node.h"
#include "host/shutdown.h"
#include "persist/mail_recovery.h"
#include "persist/schemas.h"
#include "runtime/phases.h"
#include "runtime/quiescence.h"

static tyd_status prepare_listeners(tyd_runtime *runtime, tyd_error *error) {
    struct admission *admission = &runtime->admission;
    struct listeners *listeners = &admission->listeners;
    admission->client_limit = (uint64_t)runtime->shared.limits.clients;
    uint64_t capacity = listeners_capacity(listeners, runtime->shared.core_count, SPARE_SLOTS);
    if (listeners->count > 0 && capacity < admission->client_limit) {
        admission->client_limit = capacity;
        tyd_runtime_log(runtime, TYD_LOG_INFO, "the file limit leaves room for %llu clients",
                        (unsigned long long)capacity);
    }
    TYD_TRY(admission_open(admission, &runtime->shared, &runtime->given_limits, error));
    listeners_log_warnings(runtime);
    TYD_TRY(listeners_open(listeners, error));
    listeners_reserve_files(listeners, admission->client_limit + SPARE_SLOTS);
    return TYD_OK;
}

/* A persistent type's timers may be due, so that is the store's first use. The digest has OpenSSL
 * read its configuration now, and not on a core. */
static tyd_status prepare_store(tyd_runtime *runtime, tyd_error *error) {
    struct persistence *shared = &runtime->persistence;
    const struct catalog *catalog = &runtime->shared.first_catalog;
    if (runtime->store.url) TYD_TRY(store_open(&runtime->store, error));
    if (!shared->has_types) return TYD_OK;
    key_digest_of(tyd_text(""));
    for (uint32_t i = 0; i < runtime->shared.core_count; i++)
        runtime->cores[i].records.durable_scan.scan_at = DO_NOT_WAIT;
    TYD_TRY(schemas_admit(shared, NULL, catalog, error));
    return runtime->shared.cluster ? TYD_OK : mail_recover(&runtime->shared, false, error);
}

tyd_status tyd_runtime_check_store(tyd_runtime *runtime, tyd_error *error) {
    if (!runtime || atomic_load(&runtime->phase) != PHASE_CREATED)
        return FAIL(error, TYD_INVALID, "give a runtime that has not been started");
    const struct catalog *catalog = &runtime->shared.first_catalog;
    bool has_saves =
        runtime->store.url || (runtime->store.folder && catalog_has_persistent_type(catalog));
    return has_saves ? schemas_check(&runtime->persistence, NULL, catalog, error) : TYD_OK;
}

static tyd_status first_failure(const tyd_runtime *runtime, tyd_error *error) {
    for (uint32_t i = 0; i < runtime->shared.core_count; i++) {
        const struct core *core = &runtime->cores[i];
        tyd_status status = atomic_load(&core->start_status);
        if (status != TYD_OK) return FAIL(error, status, "%s", core->start_error.message);
    }
    return TYD_OK;
}

static tyd_status start_phase(tyd_runtime *runtime, runtime_phase phase, tyd_error *error) {
    phases_announce(runtime, phase);
    quiescence_await(runtime, phase, TYD_FOREVER);
    return first_failure(runtime, error);
}

static tyd_status warm_up(tyd_runtime *runtime, tyd_error *error) {
    tyd_time deadline =
        time_after(runtime->driver->now(runtime), runtime->shared.limits.start_timeout);
    phases_announce(runtime, PHASE_RUNNING);
    while (atomic_load(&runtime->cold_cores) > 0) {
        if (atomic_load(&runtime->start_has_failed)) return first_failure(runtime, error);
        if (node_is_expelled(runtime)) return node_check_active(runtime, error);
        if (runtime->driver->await(runtime, &runtime->news, deadline)) continue;
        if (atomic_load(&runtime->cold_cores) == 0) break;
        atomic_store(&runtime->overran, PHASE_RUNNING);
        TYD_TRY(node_check_active(runtime, error));
        return FAIL(error, TYD_TIMEOUT,
                    "a service's on_start took longer than the limit start_timeout_ms; the log "
                    "names what it awaits");
    }
    return TYD_OK;
}

tyd_status tyd_runtime_start(tyd_runtime *runtime, tyd_error *error) {
    if (!runtime) return FAIL(error, TYD_INVALID, "the runtime is NULL");
    if (atomic_load(&runtime->phase) != PHASE_CREATED)
        return FAIL(error, TYD_INVALID, "a runtime can be started only once");
    if (!runtime->shared.leaves_signals) signals_install();
    tyd_status status =
        runtime->is_prepared ? TYD_OK : tyd_runtime_prepare(runtime, NULL, NULL, error);
    if (status == TYD_OK) status = prepare_store(runtime, error);
    if (status == TYD_OK) status = prepare_listeners(runtime, error);
    if (status == TYD_OK) status = node_connect(runtime, error);
    if (status == TYD_OK) status = runtime->driver->launch(runtime, error);
    if (status != TYD_OK) {
        atomic_store(&runtime->phase, PHASE_DONE);
        return status;
    }

    status = start_phase(runtime, PHASE_START_MODULES, error);
    if (status == TYD_OK) status = start_phase(runtime, PHASE_START_SERVICES, error);
    if (status != TYD_OK) {
        atomic_store(&runtime->start_has_failed, true);
        shut_down(runtime, PHASE_STOP_PERSISTENT, NULL);
        return status;
    }
    status = warm_up(runtime, error);
    if (status != TYD_OK) shut_down(runtime, PHASE_DRAIN, NULL);
    return status;
}

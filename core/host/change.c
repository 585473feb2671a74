/* Checks, provides for and awaits a change of catalog. */
#include "host/change.h"

#include <inttypes.h>

#include "common/error.h"
#include "host/new_services.h"
#include "host/worker_threads.h"
#include "net/transport/upgrade.h"
#include "persist/mail_recovery.h"
#include "persist/schemas.h"

/* A stop tells no waiting thread. */
#define STOP_CHECK TYD_MS(50)

static bool needs_store(const tyd_runtime *runtime, const struct catalog *earlier,
                        const struct catalog *next) {
    return (runtime->persistence.has_types || catalog_has_persistent_type(next)) &&
           !schemas_are_alike(earlier, next);
}

tyd_status change_check(tyd_runtime *runtime, const struct catalog *earlier,
                        const struct catalog *next, bool asks_store, tyd_error *error) {
    TYD_TRY(upgrade_check_pages(next, &runtime->shared.limits, error));
    if (next->has_login_gate && runtime->shared.cluster && !runtime->admission.has_accounts)
        return FAIL(error, TYD_CONFLICT,
                    "a node's first login_gate needs a restart, as it has not kept track of who is "
                    "logged in on the others");
    TYD_TRY(new_services_check(runtime, earlier, next, error));
    return asks_store && needs_store(runtime, earlier, next)
               ? schemas_check(&runtime->persistence, earlier, next, error)
               : TYD_OK;
}

/* Under the lock, so that a shutdown joins them all. */
static tyd_status provide_workers(tyd_runtime *runtime, tyd_error *error) {
    struct loaded_code *code = &runtime->loaded_code;
    pthread_mutex_lock(&code->lock);
    tyd_status status = code->is_sealed ? TYD_OK : workers_start(runtime, error);
    pthread_mutex_unlock(&code->lock);
    return status;
}

/* An earlier run may have left mail for the first persistent type. */
static tyd_status provide_store(tyd_runtime *runtime, const struct catalog *earlier,
                                const struct catalog *next, tyd_error *error) {
    struct persistence *shared = &runtime->persistence;
    TYD_TRY(schemas_admit(shared, earlier, next, error));
    if (shared->has_types) return TYD_OK;
    key_digest_of(tyd_text("")); /* see start.c */
    if (!runtime->shared.cluster) TYD_TRY(mail_recover(&runtime->shared, true, error));
    shared->has_types = true;
    return TYD_OK;
}

tyd_status change_provide(tyd_runtime *runtime, const struct catalog *earlier,
                          const struct catalog *next, tyd_error *error) {
    if (runtime->driver->has_threads && catalog_has_work(next))
        TYD_TRY(provide_workers(runtime, error));
    if (next->has_login_gate && !admission_make_accounts(&runtime->admission, &runtime->shared))
        return FAIL_NO_MEMORY(error);
    TYD_TRY(new_services_list(runtime, earlier, next, error));
    return needs_store(runtime, earlier, next) ? provide_store(runtime, earlier, next, error)
                                               : TYD_OK;
}

bool change_await(tyd_runtime *runtime, const _Atomic uint32_t *count, tyd_duration timeout,
                  bool ends_it) {
    const struct driver *driver = runtime->driver;
    struct catalog_switch *cores = &runtime->loaded_code.for_cores;
    shards_wake(&runtime->shared);
    tyd_time deadline = time_after(driver->now(runtime), timeout);
    for (;;) {
        bool is_done = atomic_load(count) == 0;
        if (ends_it && atomic_load(&cores->start_status) != TYD_OK) return false;
        if (is_done) return true;
        tyd_time now = driver->now(runtime);
        if (now >= deadline || atomic_load(&runtime->phase) == PHASE_DONE) return false;
        driver->await(runtime, &cores->followed, MIN(deadline, now + STOP_CHECK));
    }
}

tyd_reload_result change_conclude(tyd_runtime *runtime) {
    struct catalog_switch *cores = &runtime->loaded_code.for_cores;
    change_await(runtime, &cores->cores_behind, runtime->shared.limits.request_timeout, false);
    uint32_t behind = atomic_load(&cores->cores_behind);
    tyd_reload_result result = {atomic_load(&cores->failed_migrations), behind};
    if (result.actors_failed > 0)
        tyd_runtime_log(runtime, TYD_LOG_ERROR, "actors that could not migrate: %" PRIu64,
                        result.actors_failed);
    if (result.cores_behind > 0)
        tyd_runtime_log(runtime, TYD_LOG_ERROR,
                        "cores that are stuck, and have yet to switch: %" PRIu64,
                        result.cores_behind);
    return result;
}

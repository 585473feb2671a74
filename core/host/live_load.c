/* Leads the cores through the stages of a load. */
#include "host/live_load.h"

#include "base/thread.h"
#include "common/error.h"
#include "host/change.h"
#include "host/new_services.h"
#include "host/stand_in.h"

/* All are built beforehand, so that nothing can keep a module from being withdrawn. Each is NULL
 * once it has been published. */
enum { ON_PROBATION, IN_FORCE, WITHDRAWN_EARLY, WITHDRAWN_LATE, STAGES_OF_LOAD };

typedef struct {
    tyd_runtime *runtime;
    const struct catalog *earlier;
    struct catalog *stages[STAGES_OF_LOAD];
} loading;

static tyd_status build_stages(loading *self, rebuild_def def, tyd_error *error) {
    const tyd_limits *limits = &self->runtime->shared.limits;
    struct catalog **stages = self->stages;
    def.is_on_probation = true;
    TYD_TRY(catalog_rebuild(def, limits, &stages[ON_PROBATION], error));
    def = (rebuild_def){stages[ON_PROBATION], .oldest_generation = def.oldest_generation};
    TYD_TRY(catalog_rebuild(def, limits, &stages[IN_FORCE], error));
    def.withdraws = true;
    TYD_TRY(catalog_rebuild(def, limits, &stages[WITHDRAWN_EARLY], error));
    def.earlier = stages[IN_FORCE];
    return catalog_rebuild(def, limits, &stages[WITHDRAWN_LATE], error);
}

static tyd_status publish(loading *self, size_t stage, tyd_error *error) {
    TYD_TRY(loaded_code_publish(&self->runtime->loaded_code, self->stages[stage], error));
    self->stages[stage] = NULL;
    return TYD_OK;
}

static tyd_status await_start(tyd_runtime *runtime, const _Atomic uint32_t *count, const char *what,
                              tyd_error *error) {
    struct catalog_switch *cores = &runtime->loaded_code.for_cores;
    if (change_await(runtime, count, runtime->shared.limits.start_timeout, true)) return TYD_OK;
    tyd_status status = atomic_load(&cores->start_status);
    if (status != TYD_OK) return FAIL(error, status, "%s", cores->start_error.message);
    if (atomic_load(&runtime->phase) != PHASE_RUNNING)
        return FAIL(error, TYD_STOPPED, "the server is stopping");
    return FAIL(error, TYD_TIMEOUT, "%s took longer than the limit start_timeout_ms", what);
}

static void withdraw(loading *self) {
    tyd_runtime *runtime = self->runtime;
    struct catalog_switch *cores = &runtime->loaded_code.for_cores;
    struct catalog *unused = self->stages[IN_FORCE];
    if (unused) {
        self->stages[WITHDRAWN_EARLY]->births = unused->births;
        self->stages[WITHDRAWN_EARLY]->birth_count = unused->birth_count;
        unused->births = NULL;
    }
    atomic_store(&cores->cores_withdrawing, runtime->shared.core_count);
    if (publish(self, unused ? WITHDRAWN_EARLY : WITHDRAWN_LATE, NULL) != TYD_OK) return;
    if (change_conclude(runtime).cores_behind == 0)
        change_await(runtime, &cores->cores_withdrawing, runtime->shared.limits.request_timeout,
                     false);
}

static tyd_status bring_into_force(loading *self, tyd_error *error) {
    tyd_runtime *runtime = self->runtime;
    struct catalog_switch *cores = &runtime->loaded_code.for_cores;
    TYD_TRY(await_start(runtime, &cores->cores_behind, "its on_start", error));
    /* The pruner leaves the latest alone. */
    TYD_TRY(change_provide(runtime, atomic_load(&cores->latest), self->stages[IN_FORCE], error));
    atomic_store(&cores->services_starting, (uint32_t)self->stages[IN_FORCE]->birth_count);
    TYD_TRY(publish(self, IN_FORCE, error));
    return await_start(runtime, &cores->services_starting, "a service's on_start", error);
}

static tyd_status prepare(loading *self, bool is_trial, tyd_error *error) {
    stand_in *hooks;
    tyd_status status =
        stand_in_run(self->runtime, self->earlier, self->stages[IN_FORCE], is_trial, &hooks, error);
    if (status == TYD_OK && !is_trial) status = stand_in_commit(hooks, error);
    stand_in_close(hooks);
    return status;
}

static tyd_status go_through_stages(loading *self, tyd_reload_result *result, tyd_error *error) {
    tyd_runtime *runtime = self->runtime;
    struct catalog_switch *cores = &runtime->loaded_code.for_cores;
    TYD_TRY(prepare(self, false, error));
    TYD_TRY(change_provide(runtime, self->earlier, self->stages[ON_PROBATION], error));
    TYD_TRY(new_services_name(runtime, self->earlier, self->stages[IN_FORCE], error));
    atomic_store(&cores->start_status, TYD_OK);
    atomic_store(&cores->has_start_error, false);
    TYD_TRY(publish(self, ON_PROBATION, error));
    tyd_status status = bring_into_force(self, error);
    if (status == TYD_OK) {
        *result = change_conclude(runtime);
    } else {
        withdraw(self);
    }
    return status;
}

tyd_status live_load(tyd_runtime *runtime, rebuild_def *def, bool is_trial,
                     tyd_reload_result *result, tyd_error *error) {
    loading self = {runtime, .earlier = def->earlier};
    struct build *build = def->builds;
    tyd_status status = build_stages(&self, *def, error);
    thread_role.reloading = NULL;
    if (status == TYD_OK)
        status = change_check(runtime, self.earlier, self.stages[IN_FORCE], true, error);
    if (status == TYD_OK && is_trial) status = prepare(&self, true, error);
    if (status == TYD_OK && !is_trial) {
        def->builds = NULL;
        loaded_code_adopt(&runtime->loaded_code, build);
        status = go_through_stages(&self, result, error);
        hold_release(&build->holds);
    }
    for (size_t i = 0; i < STAGES_OF_LOAD; i++) rebuilt_catalog_free(self.stages[i]);
    return status;
}

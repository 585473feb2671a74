/* Replaces modules' code while the cores run, and says which build is running. */
#include <inttypes.h>
#include <stdio.h>

#include "base/thread.h"
#include "common/error.h"
#include "common/spelling.h"
#include "net/transport/upgrade.h"
#include "persist/schemas.h"
#include "reload/builds.h"
#include "reload/catalog_rebuild.h"
#include "reload/compatibility.h"
#include "reload/module_file.h"
#include "reload/retired_code.h"
#include "runtime/runtime.h"

typedef struct {
    tyd_runtime *runtime;
    const tyd_reload_def *defs;
    size_t count;
    bool is_trial;
    struct catalog *earlier;
    struct build *builds; /* the new ones, until they are published */
    const char *name;     /* of the module that a fault would be about, or NULL for several */
    tyd_status status;
    tyd_error error;
} attempt;

static tyd_status fail_unknown(const struct catalog *catalog, const char *name, tyd_error *error) {
    spelling guess = {.typed = name};
    for (size_t i = 0; i < catalog->module_count; i++)
        spelling_consider(&guess, catalog->modules[i]->name);
    return FAIL(error, TYD_NOT_FOUND, "no module \"%.80s\" is loaded%s%s%s", name,
                SUGGESTION(guess, ""));
}

static tyd_status add_build(attempt *self, tyd_reload_def def, tyd_error *error) {
    if (!def.name) return FAIL(error, TYD_INVALID, "give each module's name");
    const struct module *module = catalog_find_module(self->earlier, def.name);
    if (!module) return fail_unknown(self->earlier, def.name, error);
    self->name = module->name;
    for (const struct build *each = self->builds; each; each = each->next) {
        if (each->module == module) return FAIL(error, TYD_INVALID, "it is named twice");
    }
    if (def.previous) return FAIL(error, TYD_NOT_FOUND, "it has no previous build");
    char path[PATH_MAX];
    if (def.path) TYD_TRY(build_find(def.path, path, error));
    if (!def.module && !def.path && !module->path)
        return FAIL(error, TYD_INVALID, "it is linked into the program, and has no file");

    struct build *build;
    const struct build *earlier = self->earlier->builds[module->index];
    TYD_TRY(build_open(def.module ? NULL
                       : def.path ? path
                                  : module->path,
                       def.module, earlier, &build, error));
    build->module = module;
    build->reloads = earlier->reloads + 1;
    build->next = self->builds;
    self->builds = build;
    return compatibility_of_module(catalog_def_of(self->earlier, module), &build->def, error);
}

static tyd_status check_ready(tyd_runtime *runtime, tyd_error *error) {
    if (atomic_load(&runtime->loaded_code.for_cores.cores_behind) > 0)
        return FAIL(error, TYD_REFUSED, "a core that is stuck has yet to take up the last reload");
    TYD_TRY(retired_code_check_room(error));
    int failure =
        runtime->driver->has_threads ? loaded_code_start_pruner(&runtime->loaded_code) : 0;
    if (!failure) return TYD_OK;
    return FAIL(error, TYD_FAILED, "can't start a thread: %s", strerrordesc_np(failure));
}

/* On success the new builds are the latest, and no core may have seen them yet. */
static tyd_status publish(attempt *self, tyd_error *error) {
    struct runtime_shared *shared = &self->runtime->shared;
    struct catalog *next;
    size_t handlers_max = shared->first_catalog.handler_count + ADDED_HANDLERS_MAX;
    TYD_TRY(
        catalog_rebuild(self->earlier, self->builds, &shared->limits, handlers_max, &next, error));
    tyd_status status = upgrade_check_pages(next, &shared->limits, error);
    if (self->is_trial) {
        rebuilt_catalog_free(next);
        return status;
    }
    if (status == TYD_OK && self->runtime->persistence.has_types &&
        !schemas_are_alike(self->earlier, next))
        status = schemas_admit(&self->runtime->persistence, next, false, error);
    if (status == TYD_OK)
        status = loaded_code_publish(&self->runtime->loaded_code, next, self->builds, error);
    if (status == TYD_OK) {
        self->builds = NULL;
    } else {
        rebuilt_catalog_free(next);
    }
    return status;
}

static tyd_status try_all(attempt *self, tyd_error *error) {
    size_t count = self->count;
    tyd_error cause;
    tyd_status status = check_ready(self->runtime, &cause);
    for (size_t i = 0; i < count && status == TYD_OK; i++) {
        status = add_build(self, self->defs[i], &cause);
        if (status == TYD_OK && count > 1) self->name = NULL;
    }
    if (status == TYD_OK) status = publish(self, &cause);
    for (struct build *rest; self->builds; self->builds = rest) {
        rest = self->builds->next;
        build_close(self->builds);
    }
    if (status == TYD_OK) return TYD_OK;
    if (!self->name) return FAIL(error, status, "nothing is reloaded: %s", cause.message);
    return FAIL(error, status, "module \"%s\" keeps its old code%s: %s", self->name,
                count > 1 ? ", as do the others" : "", cause.message);
}

static void run_task(void *argument) {
    attempt *self = argument;
    thread_role.reloading = &self->runtime->shared.log;
    self->status = try_all(self, &self->error);
    thread_role.reloading = NULL;
}

static void *run_task_guarded(void *argument) {
    signals_run_guarded(run_task, argument);
    return NULL;
}

/* Modules' constructors and guards run here, and the caller's stack may be a small one. */
static tyd_status try_on_full_stack(attempt *self) {
    if (!self->runtime->driver->has_threads) {
        run_task(self);
        return self->status;
    }
    pthread_t thread;
    int failure = thread_start(&thread, "tyd-reload", run_task_guarded, self);
    if (failure)
        return FAIL(&self->error, TYD_FAILED, "can't start a thread: %s", strerrordesc_np(failure));
    thread_join(thread, TYD_FOREVER);
    return self->status;
}

static tyd_reload_result await_cores(tyd_runtime *runtime) {
    struct runtime_shared *shared = &runtime->shared;
    struct catalog_switch *catalog_switch = &runtime->loaded_code.for_cores;
    shards_wake(shared);
    tyd_time deadline = time_after(runtime->driver->now(runtime), shared->limits.request_timeout);
    while (atomic_load(&catalog_switch->cores_behind) > 0 &&
           runtime->driver->await(runtime, &catalog_switch->followed, deadline)) {
    }
    uint32_t behind = atomic_load(&catalog_switch->cores_behind);
    return (tyd_reload_result){atomic_load(&catalog_switch->failed_migrations), behind};
}

static void log_changes(tyd_runtime *runtime, const struct catalog *earlier,
                        tyd_reload_result result) {
    tyd_module_info info;
    for (size_t i = 0; tyd_module_read(runtime, i, &info) == TYD_OK; i++) {
        if (info.reloads == earlier->builds[i]->reloads) continue;
        tyd_runtime_log(runtime, TYD_LOG_INFO, "module \"%s\" is reloaded%s%s", info.name,
                        info.build[0] ? ", as build " : "", info.build);
    }
    if (result.actors_failed > 0)
        tyd_runtime_log(runtime, TYD_LOG_ERROR, "actors that could not migrate: %" PRIu64,
                        result.actors_failed);
    if (result.cores_behind > 0)
        tyd_runtime_log(runtime, TYD_LOG_ERROR,
                        "cores that are stuck, and have yet to switch: %" PRIu64,
                        result.cores_behind);
}

static tyd_status reload(tyd_runtime *runtime, const tyd_reload_def *defs, size_t count,
                         bool is_trial, tyd_reload_result *result, tyd_error *error) {
    if (!runtime || !defs || count == 0)
        return FAIL(error, TYD_INVALID, "give a runtime, and a module");
    if (thread_role.shard || thread_role.job)
        return FAIL(error, TYD_CANNOT_AWAIT,
                    "a reload waits for the cores, so game code can't make one");
    if (atomic_load(&runtime->phase) != PHASE_RUNNING)
        return FAIL(error, TYD_STOPPED, "the server is not running");
    if (atomic_exchange(&runtime->is_reloading, true))
        return FAIL(error, TYD_REFUSED, "another reload is under way");

    attempt self = {runtime, defs, count, is_trial,
                    .earlier = loaded_code_borrow(&runtime->loaded_code)};
    tyd_status status = try_on_full_stack(&self);
    if (status == TYD_OK && !is_trial) {
        tyd_reload_result outcome = await_cores(runtime);
        log_changes(runtime, self.earlier, outcome);
        if (result) *result = outcome;
    } else if (!is_trial) {
        tyd_runtime_log(runtime, TYD_LOG_ERROR, "%s", self.error.message);
    }
    hold_release(&self.earlier->holds);
    loaded_code_prune(&runtime->loaded_code);
    atomic_store(&runtime->is_reloading, false);
    return status == TYD_OK ? TYD_OK : FAIL(error, status, "%s", self.error.message);
}

tyd_status tyd_runtime_reload(tyd_runtime *runtime, const tyd_reload_def *defs, size_t count,
                              tyd_reload_result *result, tyd_error *error) {
    return reload(runtime, defs, count, false, result, error);
}

tyd_status tyd_runtime_check_reload(tyd_runtime *runtime, const tyd_reload_def *defs, size_t count,
                                    tyd_error *error) {
    return reload(runtime, defs, count, true, NULL, error);
}

tyd_status tyd_runtime_check_load(tyd_runtime *runtime, const tyd_load_def *def, tyd_error *error) {
    return FAIL(error, TYD_INVALID, "modules are loaded before the runtime is prepared or started");
}

tyd_status tyd_module_read(tyd_runtime *runtime, size_t index, tyd_module_info *info) {
    if (!runtime || !info) return TYD_INVALID;
    if (index >= runtime->shared.first_catalog.module_count) return TYD_NOT_FOUND;
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    const struct build *build = latest->builds[index];
    *info = (tyd_module_info){.name = build->module->name,
                              .path = build->module->path,
                              .loaded_at = build->loaded_at,
                              .reloads = build->reloads,
                              .older_builds =
                                  loaded_code_count_builds_before(&runtime->loaded_code, build)};
    memcpy(info->build, build->id, sizeof build->id);
    hold_release(&latest->holds);
    return TYD_OK;
}

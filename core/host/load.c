/* Loads a module, and says which build of each is running. */
#include "catalog/modules.h"
#include "common/error.h"
#include "host/reload.h"
#include "reload/builds.h"
#include "reload/module_file.h"
#include "runtime/runtime.h"

static tyd_status load(tyd_runtime *runtime, const char *path, const tyd_load_def *def,
                       tyd_error *error) {
    struct runtime_shared *shared = &runtime->shared;
    if (path && shared->first_catalog.module_count == 0) module_files_sweep();
    struct build *build;
    TYD_TRY(build_open(path, def->module, NULL, &build, error));
    tyd_error cause;
    tyd_status status =
        modules_add(&shared->first_catalog, build, path, def, &shared->limits, &cause);
    if (status != TYD_OK) {
        build_close(build);
        return fail_in_file(error, status, &cause, path);
    }
    loaded_code_add_build(&runtime->loaded_code, build);
    return TYD_OK;
}

static tyd_status check_arguments(const tyd_runtime *runtime, const tyd_load_def *def,
                                  tyd_error *error) {
    if (!runtime || !def) return FAIL(error, TYD_INVALID, "an argument is NULL");
    if (!def->path != !def->module) return TYD_OK;
    return FAIL(error, TYD_INVALID, "give either a module's path or its descriptor");
}

tyd_status tyd_runtime_load(tyd_runtime *runtime, const tyd_load_def *def, tyd_error *error) {
    TYD_TRY(check_arguments(runtime, def, error));
    if (atomic_load(&runtime->phase) != PHASE_CREATED)
        return reload_to_add(runtime, def, false, error);
    if (runtime->is_prepared)
        return FAIL(error, TYD_INVALID,
                    "modules are loaded before the runtime is prepared, or once it has started");
    char path[PATH_MAX];
    tyd_status status = def->path ? build_find(def->path, path, error) : TYD_OK;
    return status == TYD_OK ? load(runtime, def->path ? path : NULL, def, error) : status;
}

tyd_status tyd_runtime_check_load(tyd_runtime *runtime, const tyd_load_def *def, tyd_error *error) {
    TYD_TRY(check_arguments(runtime, def, error));
    return reload_to_add(runtime, def, true, error);
}

tyd_status tyd_module_read(tyd_runtime *runtime, size_t index, tyd_module_info *info) {
    if (!runtime || !info) return TYD_INVALID;
    struct loaded_code *code = &runtime->loaded_code;
    struct catalog *latest = loaded_code_borrow(code);
    const struct build *build = index < latest->module_count ? latest->builds[index] : NULL;
    if (build) {
        *info = (tyd_module_info){.name = build->module->name,
                                  .path = build->path,
                                  .loaded_at = build->loaded_at,
                                  .reloads = build->reloads,
                                  .older_builds = loaded_code_count_builds_before(code, build),
                                  .has_previous = build->previous != NULL};
        memcpy(info->build, build->id, sizeof build->id);
        if (build->previous) memcpy(info->previous_build, build->previous->id, sizeof build->id);
    }
    hold_release(&latest->holds);
    return build ? TYD_OK : TYD_NOT_FOUND;
}

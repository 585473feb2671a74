/* Loads a module into a runtime that has yet to be prepared. */
#include "catalog/modules.h"
#include "common/error.h"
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

tyd_status tyd_runtime_load(tyd_runtime *runtime, const tyd_load_def *def, tyd_error *error) {
    if (!runtime || !def) return FAIL(error, TYD_INVALID, "an argument is NULL");
    if (!def->path == !def->module)
        return FAIL(error, TYD_INVALID, "give either a module's path or its descriptor");
    if (runtime->is_prepared)
        return FAIL(error, TYD_INVALID,
                    "modules are loaded before the runtime is prepared or started");
    char path[PATH_MAX];
    tyd_status status = def->path ? build_find(def->path, path, error) : TYD_OK;
    return status == TYD_OK ? load(runtime, def->path ? path : NULL, def, error) : status;
}

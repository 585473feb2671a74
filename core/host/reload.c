/* Replaces a module's code while the cores run, and says which build is running. */
#include <inttypes.h>

#include "base/clock.h"
#include "common/error.h"
#include "common/sized.h"
#include "common/spelling.h"
#include "host/loader.h"
#include "host/module_file.h"
#include "host/runtime.h"
#include "host/successor.h"
#include "net/upgrade.h"

static tyd_status fail_unknown(const struct catalog *catalog, const char *name, tyd_error *error) {
    spelling guess = {.typed = name};
    for (size_t i = 0; i < catalog->module_count; i++)
        spelling_consider(&guess, catalog->modules[i]->name);
    if (!guess.nearest) return FAIL(error, TYD_NOT_FOUND, "no module \"%.80s\" is loaded", name);
    return FAIL(error, TYD_NOT_FOUND, "no module \"%.80s\" is loaded; did you mean \"%s\"?", name,
                guess.nearest);
}

static tyd_status open_build(const struct module *module, const tyd_reload_def *def,
                             struct build **build, tyd_error *error) {
    if (def->module) return build_open(NULL, def->module, build, error);
    if (!def->path && !module->path)
        return FAIL(error, TYD_INVALID, "it is linked into the program, and has no file");
    char given[PATH_MAX];
    tyd_status status = def->path ? loader_find(def->path, given, error) : TYD_OK;
    return status == TYD_OK ? build_open(def->path ? given : module->path, NULL, build, error)
                            : status;
}

static tyd_status check_ready(tyd_runtime *runtime, tyd_error *error) {
    if (atomic_load(&runtime->commons.succession.cores_behind) > 0)
        return FAIL(error, TYD_REFUSED, "a core that is stuck has yet to take up the last reload");
    int failure = runtime->driver->has_threads ? archive_start_unloader(&runtime->archive) : 0;
    if (!failure) return TYD_OK;
    return FAIL(error, TYD_FAILED, "can't start a thread: %s", strerrordesc_np(failure));
}

/* On success the new build is the latest, and no core may have seen it yet. */
static tyd_status publish(tyd_runtime *runtime, const struct catalog *earlier,
                          const struct module *module, const tyd_reload_def *def,
                          tyd_error *error) {
    struct commons *commons = &runtime->commons;
    struct build *build;
    tyd_status status = open_build(module, def, &build, error);
    if (status != TYD_OK) return status;
    build->module = module;
    build->reloads = earlier->builds[module->index]->reloads + 1;

    struct catalog *next = NULL;
    size_t handlers_max = commons->first_catalog.handler_count + ADDED_HANDLERS_MAX;
    status = successor_create(earlier, build, &commons->limits, handlers_max, &next, error);
    if (status == TYD_OK) status = upgrade_check_pages(next, &commons->limits, error);
    if (status == TYD_OK) status = archive_publish(&runtime->archive, next, build, error);
    if (status != TYD_OK && next) successor_free(next);
    if (status != TYD_OK) build_close(build);
    return status;
}

static tyd_status await_cores(tyd_runtime *runtime, const char *name, tyd_error *error) {
    struct commons *commons = &runtime->commons;
    struct succession *succession = &commons->succession;
    for (uint32_t i = 0; i < commons->core_count; i++) shard_wake(commons->shards[i]);
    tyd_time deadline = time_after(runtime->driver->now(runtime), commons->limits.request_timeout);
    while (atomic_load(&succession->cores_behind) > 0 &&
           runtime->driver->await(runtime, &succession->followed, deadline)) {
    }
    if (atomic_load(&succession->cores_behind) > 0) {
        return FAIL(error, TYD_TIMEOUT,
                    "module \"%s\" is reloaded, but a core that is stuck has yet to switch", name);
    }
    uint64_t failures = atomic_load(&succession->failed_migrations);
    if (failures == 0) return TYD_OK;
    return FAIL(error, TYD_FAILED,
                "module \"%s\" is reloaded, but its on_migrate has failed for %" PRIu64
                " of its actors",
                name, failures);
}

static tyd_status reload(tyd_runtime *runtime, const tyd_reload_def *def, tyd_error *error) {
    const struct module *module = catalog_find_module(&runtime->commons.first_catalog, def->name);
    if (!module) return fail_unknown(&runtime->commons.first_catalog, def->name, error);
    tyd_error cause;
    struct catalog *earlier = archive_borrow(&runtime->archive);
    tyd_status status = check_ready(runtime, &cause);
    if (status == TYD_OK) status = publish(runtime, earlier, module, def, &cause);
    archive_give_back(&runtime->archive, earlier);
    if (status != TYD_OK) {
        /* This one status would say that the new build has taken over. */
        return FAIL(error, status == TYD_FAILED ? TYD_REFUSED : status,
                    "module \"%s\" keeps its old code: %s", module->name, cause.message);
    }
    status = await_cores(runtime, module->name, error);
    archive_prune(&runtime->archive);

    tyd_module_info info;
    if (status == TYD_OK && tyd_runtime_module(runtime, module->index, &info)) {
        tyd_runtime_log(runtime, TYD_LOG_INFO, "module \"%s\" is reloaded%s%s", module->name,
                        info.build[0] ? ", as build " : "", info.build);
    }
    return status;
}

tyd_status tyd_runtime_reload_sized(tyd_runtime *runtime, const tyd_reload_def *given,
                                    size_t def_size, tyd_error *error) {
    if (!runtime || !given) return FAIL(error, TYD_INVALID, "an argument is NULL");
    tyd_reload_def def;
    if (!sized_copy(&def, sizeof def, given, def_size)) return FAIL_TOO_NEW(error);
    if (!def.name || (def.path && def.module))
        return FAIL(error, TYD_INVALID,
                    "give a module's name, and at most one of a path and a descriptor");
    if (thread_role.core || thread_role.job)
        return FAIL(error, TYD_CANNOT_AWAIT,
                    "a reload waits for the cores, so game code can't make one");
    if (atomic_load(&runtime->phase) != PHASE_RUNNING)
        return FAIL(error, TYD_STOPPED, "the server is not running");
    if (atomic_exchange(&runtime->is_reloading, true))
        return FAIL(error, TYD_REFUSED, "another reload is under way");

    tyd_error own;
    tyd_status status = reload(runtime, &def, &own);
    atomic_store(&runtime->is_reloading, false);
    if (status == TYD_OK) return TYD_OK;
    tyd_runtime_log(runtime, TYD_LOG_ERROR, "%s", own.message);
    return FAIL(error, status, "%s", own.message);
}

bool tyd_runtime_module_sized(tyd_runtime *runtime, size_t index, tyd_module_info *info,
                              size_t info_size) {
    if (!runtime || !info || index >= runtime->commons.first_catalog.module_count) return false;
    struct catalog *latest = archive_borrow(&runtime->archive);
    const struct build *build = latest->builds[index];
    tyd_module_info own = {.name = build->module->name,
                           .path = build->module->path,
                           .loaded_at = build->loaded_at,
                           .reloads = build->reloads,
                           .older_builds = archive_count_builds_before(&runtime->archive, build)};
    if (build->file) memcpy(own.build, build->file->id, sizeof build->file->id);
    archive_give_back(&runtime->archive, latest);
    sized_fill(info, info_size, &own, sizeof own);
    return true;
}

/* Replaces or adds modules' code while the cores run, one attempt at a time. */
#include "host/reload.h"

#include <inttypes.h>

#include "base/thread.h"
#include "common/error.h"
#include "host/change.h"
#include "host/live_load.h"
#include "host/new_builds.h"
#include "host/new_services.h"
#include "host/stand_in.h"
#include "reload/retired_code.h"

typedef struct {
    tyd_runtime *runtime;
    const tyd_reload_def *defs;
    size_t count;
    bool is_trial;
    new_builds opened;
    tyd_status status;
    tyd_reload_result result;
    tyd_error error;
} attempt;

static tyd_status check_ready(attempt *self, uint32_t *oldest_generation, tyd_error *error) {
    tyd_runtime *runtime = self->runtime;
    if (atomic_load(&runtime->loaded_code.for_cores.cores_behind) > 0)
        return FAIL(error, TYD_REFUSED, "a core that is stuck has yet to take up the last reload");
    TYD_TRY(retired_code_check_room(error));
    TYD_TRY(loaded_code_check_room(&runtime->loaded_code, oldest_generation, error));
    int failure = runtime->driver->has_threads && !self->is_trial
                      ? loaded_code_start_pruner(&runtime->loaded_code)
                      : 0;
    if (!failure) return TYD_OK;
    return FAIL(error, TYD_FAILED, "can't start a thread: %s", strerrordesc_np(failure));
}

static void report_changes(const attempt *self, const struct catalog *earlier) {
    tyd_runtime *runtime = self->runtime;
    bool is_whole = self->result.actors_failed == 0 && self->result.cores_behind == 0;
    tyd_error flaw;
    error_write(
        &flaw, "actors that could not migrate: %" PRIu64 "; cores that had yet to switch: %" PRIu64,
        self->result.actors_failed, self->result.cores_behind);
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    for (size_t i = 0; i < latest->module_count; i++) {
        const struct build *build = latest->builds[i];
        bool is_new = i >= earlier->module_count;
        if (!is_new && build == earlier->builds[i]) continue;
        tyd_runtime_log(runtime, TYD_LOG_INFO, "module \"%s\" is %s%s%s", build->module->name,
                        is_new ? "loaded" : "reloaded", build->id[0] ? ", as build " : "",
                        build->id);
        reload_notes_add(&runtime->shared.reloads,
                         (reload_note){RELOAD_OF_MODULE, build->module->name,
                                       is_whole ? RELOAD_DONE : RELOAD_DONE_IN_PART,
                                       .fault = is_whole ? NULL : flaw.message});
    }
    hold_release(&latest->holds);
}

void reload_note_refusal(tyd_runtime *runtime, const tyd_reload_def *defs, size_t count,
                         const char *fault) {
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    for (size_t i = 0; i < count; i++) {
        const char *name = defs[i].name ? defs[i].name : defs[i].path;
        bool is_running = catalog_find_module(latest, defs[i].name) != NULL;
        reload_notes_add(&runtime->shared.reloads,
                         (reload_note){is_running ? RELOAD_OF_MODULE : RELOAD_OF_STRANGER,
                                       name ? name : "a module", RELOAD_FAILED, .fault = fault});
    }
    hold_release(&latest->holds);
}

/* A module that was given by its file alone may have turned out to be one that is running. */
static void report_refusal(const attempt *self) {
    const char *found = self->opened.name, *fault = self->error.message;
    tyd_runtime_log(self->runtime, TYD_LOG_ERROR, "%s", fault);
    if (self->count == 1 && found[0] && !self->opened.adds) {
        reload_note_refusal(self->runtime, &(tyd_reload_def){.name = found}, 1, fault);
    } else {
        reload_note_refusal(self->runtime, self->defs, self->count, fault);
    }
}

/* Once the cores may have what a build has shared, only the pruner may close it. */
static tyd_status publish(tyd_runtime *runtime, rebuild_def *def, struct catalog *next,
                          stand_in *reviews, tyd_error *error) {
    TYD_TRY(change_provide(runtime, def->earlier, next, error));
    TYD_TRY(new_services_name(runtime, def->earlier, next, error));
    for (struct build *rest; def->builds; def->builds = rest) {
        rest = def->builds->next;
        loaded_code_adopt(&runtime->loaded_code, def->builds);
    }
    tyd_status status = stand_in_commit(reviews, error);
    if (status == TYD_OK) status = loaded_code_publish(&runtime->loaded_code, next, error);
    if (status != TYD_OK) new_services_unname(runtime, def->earlier, next);
    for (size_t i = 0; i < next->module_count; i++) {
        if (next->builds[i] != def->earlier->builds[i]) hold_release(&next->builds[i]->holds);
    }
    return status;
}

/* If it takes the builds, it sets the list to NULL. */
static tyd_status replace(attempt *self, rebuild_def *def, tyd_error *error) {
    tyd_runtime *runtime = self->runtime;
    struct catalog *next;
    TYD_TRY(catalog_rebuild(*def, &runtime->shared.limits, &next, error));
    thread_role.reloading = NULL;
    stand_in *reviews = NULL;
    tyd_status status = change_check(runtime, def->earlier, next, self->is_trial, error);
    if (status == TYD_OK)
        status = stand_in_run(runtime, def->earlier, next, self->is_trial, &reviews, error);
    if (status == TYD_OK && !self->is_trial) status = publish(runtime, def, next, reviews, error);
    stand_in_close(reviews);
    if (status != TYD_OK || self->is_trial) {
        rebuilt_catalog_free(next);
        return status;
    }
    self->result = change_conclude(runtime);
    return TYD_OK;
}

static tyd_status try_all(attempt *self, tyd_error *error) {
    new_builds *opened = &self->opened;
    rebuild_def def = {.earlier = opened->earlier};
    TYD_TRY(check_ready(self, &def.oldest_generation, error));
    for (size_t i = 0; i < self->count; i++)
        TYD_TRY(new_builds_open(opened, &self->defs[i], error));
    if (self->count > 1) opened->name[0] = '\0';
    def.builds = opened->builds;
    tyd_status status = opened->adds
                            ? live_load(self->runtime, &def, self->is_trial, &self->result, error)
                            : replace(self, &def, error);
    opened->builds = def.builds;
    return status;
}

static tyd_status explain(const attempt *self, const tyd_error *cause, tyd_error *error) {
    const new_builds *opened = &self->opened;
    if (!opened->name[0])
        return FAIL(error, self->status, "nothing is %s: %s",
                    opened->only_adds ? "loaded" : "reloaded", cause->message);
    if (opened->adds)
        return FAIL(error, self->status, "module \"%s\" is not loaded: %s", opened->name,
                    cause->message);
    return FAIL(error, self->status, "module \"%s\" keeps its old code%s: %s", opened->name,
                self->count > 1 ? ", as do the others" : "", cause->message);
}

/* A crash is reported as the reload's until the new code has passed its checks. */
static void run_task(void *argument) {
    attempt *self = argument;
    tyd_error cause;
    thread_role.reloading = &self->runtime->shared.log;
    self->status = try_all(self, &cause);
    thread_role.reloading = &self->runtime->shared.log;
    new_builds_close(&self->opened);
    thread_role.reloading = NULL;
    if (self->status != TYD_OK) explain(self, &cause, &self->error);
}

static void *run_task_guarded(void *argument) {
    signals_run_guarded(run_task, argument);
    return NULL;
}

/* Modules' constructors, guards and `on_prepare` run here, and the caller's stack may be small. */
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

static tyd_status make_attempt(attempt *self, tyd_error *error) {
    tyd_runtime *runtime = self->runtime;
    if (!runtime || !self->defs || self->count == 0)
        return FAIL(error, TYD_INVALID, "give a runtime, and a module");
    if (thread_role.shard || thread_role.job)
        return FAIL(error, TYD_CANNOT_AWAIT,
                    "a reload waits for the cores, so game code can't make one");
    if (atomic_load(&runtime->phase) != PHASE_RUNNING)
        return FAIL(error, TYD_STOPPED, "the server is not running");
    if (atomic_exchange(&runtime->is_reloading, true))
        return FAIL(error, TYD_REFUSED, "another reload is under way");

    struct catalog *earlier = loaded_code_borrow(&runtime->loaded_code);
    self->opened.code = &runtime->loaded_code;
    self->opened.earlier = earlier;
    self->opened.setting_source = runtime->setting_source;
    tyd_status status = try_on_full_stack(self);
    if (!self->is_trial && status == TYD_OK) report_changes(self, earlier);
    if (!self->is_trial && status != TYD_OK) report_refusal(self);
    hold_release(&earlier->holds);
    loaded_code_prune(&runtime->loaded_code);
    atomic_store(&runtime->is_reloading, false);
    return status == TYD_OK ? TYD_OK : FAIL(error, status, "%s", self->error.message);
}

tyd_status tyd_runtime_reload(tyd_runtime *runtime, const tyd_reload_def *defs, size_t count,
                              tyd_reload_result *result, tyd_error *error) {
    attempt self = {runtime, defs, .count = count};
    TYD_TRY(make_attempt(&self, error));
    if (result) *result = self.result;
    return TYD_OK;
}

tyd_status tyd_runtime_check_reload(tyd_runtime *runtime, const tyd_reload_def *defs, size_t count,
                                    tyd_error *error) {
    return make_attempt(&(attempt){runtime, defs, count, .is_trial = true}, error);
}

void tyd_runtime_set_setting_source(tyd_runtime *runtime, tyd_setting_source source) {
    if (runtime) runtime->setting_source = source;
}

tyd_status reload_to_add(tyd_runtime *runtime, const tyd_load_def *def, bool is_trial,
                         tyd_error *error) {
    tyd_reload_def same = {.module = def->module,
                           .path = def->path,
                           .settings = {def->settings.items, def->settings.count},
                           .folder = def->folder};
    return make_attempt(&(attempt){runtime, &same, 1, is_trial, .opened.only_adds = true}, error);
}

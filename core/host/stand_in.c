/* Runs hooks beside the cores. */
#include "host/stand_in.h"

#include "base/pages.h"
#include "base/thread.h"
#include "common/error.h"
#include "runtime/subsystems.h"
#include "scheduler/context.h"
#include "scheduler/shared_data.h"

#define STOP_CHECK TYD_MS(50)

struct stand_in {
    struct core core;
    size_t earlier_modules;
    bool is_trial;
    size_t complaints;
    struct shared_version head; /* of what it shares */
    tyd_error complaint;        /* the first error that it logs */
    tyd_status status;          /* of core 0's errand */
};

/* Core 0 touches the stand-in only if it is the first to claim the errand. */
typedef struct {
    _Atomic bool is_claimed;
    void (*run)(struct shard *core, stand_in *self);
    stand_in *self;
} errand_data;

static bool run_errand(struct shard *core, void *data) {
    errand_data *errand = data;
    if (!atomic_exchange(&errand->is_claimed, true)) errand->run(core, errand->self);
    return true;
}

static tyd_status ask_core(stand_in *self, void (*run)(struct shard *, stand_in *)) {
    tyd_runtime *runtime = self->core.runtime;
    const struct driver *driver = runtime->driver;
    struct core_query *query = core_query_new(run_errand, TYD_NO_BODY, sizeof(errand_data));
    if (!query) return TYD_NO_MEMORY;
    errand_data *errand = (errand_data *)(void *)query->data;
    errand->run = run;
    errand->self = self;
    tyd_time deadline = time_after(driver->now(runtime), runtime->shared.limits.request_timeout);
    self->status = TYD_OK;
    bool may_be_done = core_query_submit(runtime->shared.shards[0], query);
    while (may_be_done && !atomic_load(&query->is_done)) {
        tyd_time now = driver->now(runtime);
        bool is_late = now >= deadline || atomic_load(&runtime->phase) == PHASE_DONE;
        if (is_late && !atomic_exchange(&errand->is_claimed, true)) may_be_done = false;
        if (may_be_done) driver->await(runtime, &query->done, now + STOP_CHECK);
    }
    core_query_release(query);
    return may_be_done ? self->status : TYD_TIMEOUT;
}

static void lend_versions(struct shard *core, stand_in *self) {
    struct shard *own = &self->core.shard;
    shared_data_follow(core);
    for (size_t i = 0; i < self->earlier_modules; i++) {
        struct shared_version *held = core->versions[i].held;
        if (held) atomic_fetch_add(&held->holds, 1);
        if (held) own->versions[i] = (struct shared_view){held, .data = held->data};
    }
}

/* It must not undo what another module has shared meanwhile. */
static void take_versions(struct shard *core, stand_in *self) {
    const struct shard *own = &self->core.shard;
    do {
        shared_data_follow(core);
        for (struct shared_version *each = self->head.next; each; each = each->next) {
            uint32_t index = each->module->index;
            each->core = UINT32_MAX;
            if (index < self->earlier_modules &&
                core->versions[index].held != own->versions[index].held) {
                self->status = TYD_REFUSED;
                return;
            }
        }
    } while (!shared_data_append(core, self->head.next));
    self->head.next = NULL;
}

static void note_complaint(void *context, tyd_log_level level, const char *text) {
    stand_in *self = context;
    if (level == TYD_LOG_ERROR && self->complaints++ == 0)
        error_write(&self->complaint, "%s", text);
    if (!self->is_trial) tyd_runtime_log(self->core.runtime, level, "%s", text);
}

static bool init(stand_in *self, tyd_runtime *runtime, struct catalog *catalog) {
    struct shard *shard = &self->core.shard;
    tyd_time now = runtime->driver->now(runtime);
    bool has_memory =
        subsystems_init(&self->core, runtime, 0, runtime->admission.hash_key + (uint64_t)now, now);
    shard->is_stand_in = true;
    shard->place = UINT32_MAX;
    shard->phase = PHASE_DONE;
    shard->catalog = catalog;
    shard->last_version = &self->head;
    shard->preparation.report = note_complaint;
    shard->preparation.context = self;
    return has_memory && shard_take_catalog(shard);
}

static tyd_status run_hook(stand_in *self, const struct build *build,
                           tyd_status (*hook)(tyd_ctx *)) {
    if (!hook) return TYD_OK;
    self->complaints = 0;
    thread_role.reloading = &self->core.runtime->shared.log;
    tyd_status status = hook(context_for_module(&self->core.shard, build->module, HOOK_GUEST));
    thread_role.reloading = NULL;
    if (self->complaints == 0) error_write(&self->complaint, "%s", tyd_status_text(status));
    return status;
}

static tyd_status review(stand_in *self, const struct build *build, tyd_error *error) {
    tyd_status status = run_hook(self, build, build->def.on_review);
    if (status == TYD_OK) return TYD_OK;
    if (self->complaints > 1)
        return FAIL(error, status, "the first of %zu faults: %s", self->complaints,
                    self->complaint.message);
    return FAIL(error, status, "%s", self->complaint.message);
}

static tyd_status prepare(stand_in *self, const struct build *build, tyd_error *error) {
    tyd_status status = run_hook(self, build, build->def.on_prepare);
    if (status == TYD_OK) return TYD_OK;
    return FAIL(error, status, "it could not be prepared, with status %d: %s", status,
                self->complaint.message);
}

static tyd_status word(tyd_status status, tyd_error *error) {
    if (status == TYD_OK) return TYD_OK;
    return FAIL(error, status, "%s",
                status == TYD_REFUSED
                    ? "what it was to replace has been shared anew meanwhile; try again"
                : status == TYD_TIMEOUT ? "core 0 does not answer"
                                        : tyd_status_text(status));
}

tyd_status stand_in_run(tyd_runtime *runtime, const struct catalog *earlier, struct catalog *next,
                        bool is_trial, stand_in **made, tyd_error *error) {
    const struct build *last = next->builds[next->module_count - 1];
    bool prepares = next->module_count > earlier->module_count && !is_trial && last->def.on_prepare;
    bool reviews = false;
    for (size_t i = 0; i < next->module_count; i++)
        reviews |= next->builds[i]->def.on_review != NULL;
    *made = NULL;
    if (!prepares && !reviews) return TYD_OK;

    stand_in *self = *made = pages_map_small(sizeof *self);
    if (!self) return FAIL_NO_MEMORY(error);
    self->earlier_modules = earlier->module_count;
    self->is_trial = is_trial;
    if (!init(self, runtime, next)) return FAIL_NO_MEMORY(error);
    TYD_TRY(word(ask_core(self, lend_versions), error));
    for (size_t i = 0; i < next->module_count; i++) TYD_TRY(review(self, next->builds[i], error));
    return prepares ? prepare(self, last, error) : TYD_OK;
}

static bool hide_from_older_code(stand_in *self) {
    const struct shard *own = &self->core.shard;
    own->catalog->reshared_in = own->catalog->generation;
    for (struct shared_version *each = self->head.next; each; each = each->next) {
        uint32_t index = each->module->index;
        each->generation = own->catalog->generation;
        if (!loaded_code_keep_version(&self->core.runtime->loaded_code, index,
                                      own->versions[index].held))
            return false;
    }
    return true;
}

/* A load changes no export that there is, and may yet be withdrawn, so it hides nothing. */
tyd_status stand_in_commit(stand_in *self, tyd_error *error) {
    if (!self || !self->head.next) return TYD_OK;
    bool is_load = self->core.shard.catalog->module_count > self->earlier_modules;
    if (!is_load && !hide_from_older_code(self)) return FAIL_NO_MEMORY(error);
    return word(ask_core(self, take_versions), error);
}

void stand_in_close(stand_in *self) {
    if (!self) return;
    for (struct shared_version *unseen; (unseen = self->head.next);) {
        self->head.next = unseen->next;
        unseen->holds = unseen->passes = 1;
        version_release(unseen);
    }
    subsystems_free(&self->core.shard);
    munmap(self, sizeof *self);
}

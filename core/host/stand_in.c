/* Runs an `on_prepare` beside the cores. */
#include "host/stand_in.h"

#include "base/pages.h"
#include "base/thread.h"
#include "common/error.h"
#include "runtime/subsystems.h"
#include "scheduler/context.h"
#include "scheduler/shared_data.h"

#define STOP_CHECK TYD_MS(50)

typedef struct {
    struct core core;
    struct shared_version head; /* of what it shares */
    tyd_error complaint;        /* the first error that it logs */
    tyd_status status;          /* of core 0's errand */
} stand_in;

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
    for (size_t i = 0; i < own->catalog->module_count - 1; i++) {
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
            if (index < own->catalog->module_count - 1 &&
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
    if (level == TYD_LOG_ERROR && !self->complaint.message[0])
        error_write(&self->complaint, "%s", text);
    tyd_runtime_log(self->core.runtime, level, "%s", text);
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

static tyd_status run_hook(stand_in *self, const struct build *build, tyd_error *error) {
    thread_role.reloading = &self->core.runtime->shared.log;
    tyd_status status =
        build->def.on_prepare(context_for_module(&self->core.shard, build->module, HOOK_GUEST));
    thread_role.reloading = NULL;
    if (status == TYD_OK) return TYD_OK;
    return FAIL(error, status, "it could not be prepared, with status %d: %s", status,
                self->complaint.message[0] ? self->complaint.message : tyd_status_text(status));
}

static tyd_status word(tyd_status status, tyd_error *error) {
    if (status == TYD_OK) return TYD_OK;
    return FAIL(error, status, "%s",
                status == TYD_REFUSED
                    ? "what it was to replace has been shared anew meanwhile; try again"
                : status == TYD_TIMEOUT ? "core 0 does not answer"
                                        : tyd_status_text(status));
}

tyd_status stand_in_prepare(tyd_runtime *runtime, struct catalog *catalog, tyd_error *error) {
    const struct build *build = catalog->builds[catalog->module_count - 1];
    if (!build->def.on_prepare) return TYD_OK;
    stand_in *self = pages_map_small(sizeof *self);
    if (!self) return FAIL_NO_MEMORY(error);
    tyd_status status = init(self, runtime, catalog) ? word(ask_core(self, lend_versions), error)
                                                     : FAIL_NO_MEMORY(error);
    if (status == TYD_OK) status = run_hook(self, build, error);
    if (status == TYD_OK && self->head.next) status = word(ask_core(self, take_versions), error);
    for (struct shared_version *unseen; (unseen = self->head.next);) {
        self->head.next = unseen->next;
        unseen->holds = unseen->passes = 1;
        version_release(unseen);
    }
    subsystems_free(&self->core.shard);
    munmap(self, sizeof *self);
    return status;
}

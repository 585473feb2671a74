/* Runs modules' start and stop hooks. */
#include "lifecycle/module_hooks.h"

#include "common/error.h"
#include "scheduler/context.h"

tyd_status fail_to_start(tyd_error *error, const struct shard *shard, const char *what,
                         const char *name, tyd_status status) {
    return FAIL(error, status, "the %s \"%s\" failed to start on core %u, with status %d: %s", what,
                name, shard->core, status, tyd_status_text(status));
}

static tyd_status start(struct shard *shard, const struct build *build) {
    void **state = &shard->module_states[build->module->index];
    const tyd_module_def *def = &build->def;
    if (def->state_size > 0 && !(*state = calloc(1, def->state_size))) return TYD_NO_MEMORY;
    if (!def->on_start) return TYD_OK;
    return def->on_start(context_for_module(shard, build->module, HOOK_START), *state);
}

tyd_status module_start_next(struct shard *shard, tyd_error *error) {
    const struct build *build = shard->catalog->builds[shard->modules_started];
    tyd_status status = start(shard, build);
    if (status != TYD_OK) return fail_to_start(error, shard, "module", build->module->name, status);
    shard->modules_started++;
    return TYD_OK;
}

void module_stop_last(struct shard *shard) {
    const struct build *build = shard->catalog->builds[--shard->modules_started];
    if (build->def.on_stop)
        build->def.on_stop(context_for_module(shard, build->module, HOOK_STOP),
                           shard->module_states[build->module->index]);
}

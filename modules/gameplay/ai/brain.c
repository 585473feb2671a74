/* Checks brains and extra states, at the start and at a reload. */
#include "ai/brain.h"

#include "common/error.h"

enum { MEMORY_SIZE_MAX = 64 << 10 };

static const char *export_fault(const tyd_export_def *export, tyd_error *error) {
    if (strcmp(export->kind, STATE_EXPORT) == 0)
        return extra_state_of(export).when ? NULL : "it needs a `when`";
    if (strcmp(export->kind, BRAIN_EXPORT) != 0) return NULL;
    tyd_machine_def def = brain_machine(export);
    if (brain_of(export).memory_size > MEMORY_SIZE_MAX) return "its memory is over 64 KiB";
    return tyd_machine_check(&def, error) == TYD_OK ? NULL : error->message;
}

tyd_status brains_check(tyd_ctx *ctx) {
    tyd_status status = TYD_OK;
    const tyd_export *each;
    for (uint32_t i = 0; (each = tyd_export_at(ctx, i)); i++) {
        tyd_error error;
        const char *fault = export_fault(&each->def, &error);
        if (!fault) continue;
        tyd_log(ctx, TYD_LOG_ERROR, "module \"%s\", %s \"%s\": %s", each->module, each->def.kind,
                each->def.name, fault);
        status = TYD_INVALID;
    }
    return status;
}

/* Monsters hold its memory, and the numbers of its states. */
static const char *change_fault(tyd_brain_def earlier, tyd_brain_def later) {
    if (earlier.memory_size != later.memory_size) return "its memory_size has changed";
    for (size_t i = 0; i < earlier.states.count; i++) {
        tyd_state_def was = earlier.states.items[i];
        tyd_state_def is = i < later.states.count ? later.states.items[i] : (tyd_state_def){0};
        if (was.name && !is.name && i >= melee_machine.states.count) return "it has lost a state";
        if (was.name && is.name && strcmp(was.name, is.name) != 0)
            return "a state has a new name or number";
    }
    return NULL;
}

tyd_status brains_guard(const tyd_export_def *earlier, const tyd_export_def *later,
                        tyd_error *error) {
    tyd_error cause;
    const char *fault = export_fault(later, &cause);
    if (!fault && earlier && strcmp(later->kind, BRAIN_EXPORT) == 0)
        fault = change_fault(brain_of(earlier), brain_of(later));
    return fault ? FAIL(error, TYD_CONFLICT, "%s", fault) : TYD_OK;
}

/* Checks brains and extra states, at the start and at a reload, and fits monsters to new builds. */
#include "ai/brain.h"

#include <stdlib.h>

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

tyd_status brains_guard(const tyd_export_def *earlier, const tyd_export_def *later,
                        tyd_error *error) {
    tyd_error cause;
    const char *fault = export_fault(later, &cause);
    return fault ? FAIL(error, TYD_CONFLICT, "%s", fault) : TYD_OK;
}

static bool has_name(const tyd_machine_def *def, size_t state, const char *name) {
    const char *own = state < def->states.count ? def->states.items[state].name : NULL;
    return own && strcmp(own, name) == 0;
}

/* The number that its state has now, or TYD_NO_STATE. The standard ones are always there. */
static size_t find_state(const struct monster *monster, const tyd_machine_def *def) {
    size_t state = monster->machine.state;
    if (state <= TYD_STATE_DEAD || monster->entered == NO_SYMBOL) return state;
    const char *name = symbols_text(&monster_unit(monster)->buffs.core->names, monster->entered);
    if (has_name(def, state, name)) return state;
    for (state = TYD_STATE_DEAD + 1; state < def->states.count; state++) {
        if (has_name(def, state, name)) return state;
    }
    return TYD_NO_STATE;
}

size_t brain_fit(struct monster *monster, size_t memory_size, tyd_machine_def *def) {
    bool is_reset = memory_size != monster->memory_size;
    if (is_reset) {
        free(monster->memory);
        monster->memory = memory_size > 0 ? calloc(1, memory_size) : NULL;
        monster->memory_size = monster->memory ? (uint32_t)memory_size : 0;
        if (monster->memory_size != memory_size) *def = (tyd_machine_def){.base = &melee_machine};
    }
    if (!monster->machine.is_running || monster_is_in(monster, TYD_STATE_DEAD)) return TYD_NO_STATE;
    size_t state = find_state(monster, def);
    if (state != TYD_NO_STATE && !is_reset) {
        monster->machine.state = (uint32_t)state;
        return TYD_NO_STATE;
    }
    monster->machine.is_running = false;
    return state != TYD_NO_STATE ? state : monster->target ? TYD_STATE_CHASE : TYD_STATE_RETURN;
}

void brain_leave(tyd_ctx *ctx, const struct monster *monster) {
    const tyd_export *export = tyd_export_at(ctx, monster->brain);
    tyd_brain_def def = brain_of(&export->def);
    if (!def.on_leave) return;
    tyd_scope outer = tyd_module_enter(ctx, export->module);
    def.on_leave(ctx, monster_unit(monster)->id);
    tyd_module_leave(ctx, outer);
}

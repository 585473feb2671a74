/* The brains and extra states that modules export. */
#pragma once

#include "ai/melee.h"
#include "common/defs.h"

static inline tyd_brain_def brain_of(const tyd_export_def *export) {
    return EXPORT_VALUE(tyd_brain_def, export);
}

/* Its states and transitions, over the standard ones. */
static inline tyd_machine_def brain_machine(const tyd_export_def *export) {
    tyd_brain_def def = brain_of(export);
    return (tyd_machine_def){{def.states.items, def.states.count},
                             {def.transitions.items, def.transitions.count},
                             .base = &melee_machine};
}

static inline tyd_extra_state_def extra_state_of(const tyd_export_def *export) {
    return EXPORT_VALUE(tyd_extra_state_def, export);
}

/* Logs what is wrong with each. TYD_INVALID. */
tyd_status brains_check(tyd_ctx *ctx);

/* The same at a reload. */
tyd_export_guard_fn brains_guard;

/* Before a brain runs, as a reload may have changed it: gives the monster a fresh memory if the
 * size is another, and finds its state by name. Returns a state that it must now enter, or
 * TYD_NO_STATE. If memory runs out, `def` becomes the standard brain for this once. */
size_t brain_fit(struct monster *monster, size_t memory_size, tyd_machine_def *def);

/* Tells the monster's brain that it is done with that. */
void brain_leave(tyd_ctx *ctx, const struct monster *monster);

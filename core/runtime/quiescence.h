/* Finds a moment when every core is idle and nothing is on its way between them. Start-up, shutdown
 * and drains of the whole runtime all wait for one. */
#pragma once

#include "runtime/runtime.h"

/* At the start of a step. */
static inline void quiescence_retract(struct core *core) {
    if (atomic_load_explicit(&core->quiet_mark, memory_order_relaxed))
        atomic_store(&core->quiet_mark, 0);
}

/* At the end of a step that leaves nothing to do. */
void quiescence_report(struct core *core);

/* Any thread. */
bool core_is_quiet(const struct core *core, runtime_phase phase);

/* False if the cores are not through the phase by the deadline. */
bool quiescence_await(tyd_runtime *runtime, runtime_phase phase, tyd_time deadline);

/* What a core does on entering each phase of start-up and shutdown. */
#pragma once

#include "runtime/runtime.h"

/* From the thread that starts and stops the runtime. */
void phases_announce(tyd_runtime *runtime, runtime_phase phase);

/* At the start of a step: enters, in order, the phases that the runtime has moved on to. */
void phases_catch_up(struct core *core);

/* Services whose `on_start` awaits need the cores running, so clients are let in only afterwards.
 * For the end of each step, while the core is cold or is to listen. */
void phases_warm_up(struct core *core);

static inline bool phases_may_listen(const struct core *core) {
    return core->is_to_listen && core->shard.phase == PHASE_RUNNING &&
           atomic_load(&core->runtime->cold_cores) == 0;
}

/* What a core does on entering each phase of start-up and shutdown. */
#pragma once

#include "host/runtime.h"

/* At the start of a step: enters, in order, the phases that the runtime has moved on to. */
void phases_catch_up(struct core *core);

/* At the end of a step that leaves nothing to do. */
void phases_report_quiet(struct core *core);

/* The core's mark if it is quiet in this phase, else 0. It differs after every step. Any thread. */
uint64_t phases_quiet_mark(const struct core *core, runtime_phase phase);

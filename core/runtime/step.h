/* A core's whole life is one step, repeated. The step gets its clock and I/O from its reactor, so
 * the same code runs on a pinned thread and in a simulation. */
#pragma once

#include "runtime/runtime.h"

/* The core takes over the reactor. */
void core_attach(struct core *core, struct reactor *reactor);

/* Waits until `deadline` at the latest, does a bounded amount of each kind of work, and returns the
 * deadline for the next step. */
tyd_time core_step(struct core *core, tyd_time deadline);

/* A state machine's step, for a subject whose conditions ask which of them is running. */
#pragma once

#include <tickyard/machine.h>

/* As tyd_machine_step. Before each condition, `*asked` becomes its transition's index. */
tyd_status machine_step(tyd_ctx *ctx, const tyd_machine_def *def, tyd_machine *machine,
                        void *subject, uint32_t *asked);

/* Doing: a monster's actor carries out its brain's commands, as far as they still make sense. */
#pragma once

#include "ai/decide.h"

void actions_carry_out(tyd_ctx *ctx, struct monster *self, const commands *given);

/* Puts it in one of the standard states at once. */
void actions_force_state(tyd_ctx *ctx, struct monster *self, size_t state);

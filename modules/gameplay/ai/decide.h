/* Deciding: a thought runs a monster's brain, and gives commands. From any actor of the core. */
#pragma once

#include "ai/mind.h"

void decide(tyd_ctx *ctx, struct monster *monster, commands *out);

/* Puts it in one of the standard states, whatever its brain would do. */
void decide_forced(tyd_ctx *ctx, struct monster *monster, size_t state, commands *out);

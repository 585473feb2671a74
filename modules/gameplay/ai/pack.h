/* Packs: monsters that join one another's fights. */
#pragma once

#include "ai/monster.h"

/* Sets those of its pack, if it has one, on the foe. They call no others. In its own handler. */
void pack_call(tyd_ctx *ctx, struct monster *caller, struct fighter *foe);

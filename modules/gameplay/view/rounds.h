/* A zone's rounds, in each of which every view has a turn. */
#pragma once

#include "view/state.h"

void rounds_start(tyd_ctx *ctx, struct viewed_zone *self);

/* For OP_VIEW_ROUND, which is its pulse, and OP_VIEW_SLICE. */
tyd_handler_fn rounds_on_round;
tyd_handler_fn rounds_on_slice;

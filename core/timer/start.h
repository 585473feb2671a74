/* Starts game code's timers. */
#pragma once

#include "timer/state.h"

/* Starts the running actor's timer, as tyd_timer_start does. */
tyd_status actor_timer_start(tyd_ctx *ctx, const tyd_timer_def *def, bool needs_plan,
                             tyd_timer *id);

/* A board's rules, and the seasons that they end and delete. All these await. */
#pragma once

#include "seasons.h"

/* Lets clients find the board, unless they can already. It comes before any other change. */
tyd_status board_announce(tyd_ctx *ctx);

tyd_status rules_set(tyd_ctx *ctx, void *state, const Leaderboard__Rules *rules);
tyd_status season_end(tyd_ctx *ctx, void *state, const Leaderboard__Ending *ending);

/* The handlers of OP_SEASON_OVER and OP_SWEEP. */
tyd_status season_over(tyd_ctx *ctx, void *state, const tyd_msg *msg);
tyd_status season_sweep(tyd_ctx *ctx, void *state, const tyd_msg *msg);

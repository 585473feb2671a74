/* When bodies look. Most do at each move. Those for which that is dear, or that see their limit,
 * are the zone's crowd, and look in turns that share a budget of work. */
#pragma once

#include "zone/state.h"

/* Files the body at its new place. Call sight_update once its course is settled too. */
void sight_move(struct body *body, tyd_point to);
void sight_update(tyd_ctx *ctx, struct body *body);

/* What matters to it has changed, so it is next in the crowd's turns. From any actor of the core.
 */
void sight_hasten(tyd_ctx *ctx, struct body *body);

void sight_leave(tyd_ctx *ctx, struct body *body);

/* The zone's handler of OP_CROWD_TURN: a message to start its timer, and then that timer. */
tyd_handler_fn sight_on_crowd_turn;

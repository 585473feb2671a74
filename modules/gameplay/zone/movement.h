/* How a body moves. These run in the unit's own handlers, while it is in a zone. */
#pragma once

#include "zone/position.h"

/* The points are inside the zone. If one is in an obstacle, the body goes as near as it can. */
void body_walk(tyd_ctx *ctx, struct body *self, spot goal, double slack);
void body_teleport(tyd_ctx *ctx, struct body *self, spot to);
void body_halt(tyd_ctx *ctx, struct body *self);

/* After a change that may have slowed, frozen or freed it. */
void body_follow_speed(tyd_ctx *ctx, struct body *self);

/* For OP_STEP and OP_SEARCH. */
tyd_handler_fn body_on_step;
tyd_handler_fn body_on_search;

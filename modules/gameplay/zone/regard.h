/* The orders that say who matters to a unit: its party, and its target. */
#pragma once

#include "unit/orders.h"

/* From the unit's own handlers. */
void body_set_target(tyd_ctx *ctx, struct body *self, tyd_actor target);

/* For OP_SET_PARTY and OP_SET_TARGET. */
tyd_handler_fn regard_on_order;

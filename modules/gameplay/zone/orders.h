/* The orders that move a unit within its zone. */
#pragma once

#include "level/level.h"
#include "unit/orders.h"

typedef struct {
    order head;
    spot to;
} move_order;

/* For OP_WALK, OP_HALT and OP_TELEPORT. */
tyd_handler_fn body_on_order;

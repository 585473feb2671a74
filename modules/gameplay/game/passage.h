/* A player's passage to another zone. For one on another core, the unit first asks that zone, and
 * goes on living meanwhile, so that a refusal loses nothing. The zone's answer is the order, sent
 * back. */
#pragma once

#include "unit/orders.h"

enum { PASS_ARGUMENT_MAX = 1024 };

typedef struct {
    order head; /* its source is the zone, and its amount the argument's size */
    tyd_point at;
    double height;
    char argument[PASS_ARGUMENT_MAX];
} pass_order;

/* For a unit's OP_PASS and OP_ADMITTED, and a zone's OP_ADMIT. */
tyd_handler_fn passage_on_order;
tyd_handler_fn passage_on_admitted;
tyd_handler_fn passage_on_admit;

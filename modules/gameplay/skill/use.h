/* Using skills. These run in the unit's own handlers. */
#pragma once

#include "unit/caster.h"
#include "unit/orders.h"

typedef struct {
    order head; /* its source is the target */
    tyd_point at;
    char name[TYD_NAME_MAX + 1];
} skill_order;

/* For OP_USE_SKILL, and OP_INTERRUPT, whose body is an order. */
tyd_handler_fn skill_on_order;

/* For OP_CAST_DUE. */
tyd_handler_fn skill_on_cast_due;

/* After each step or change of course of a unit that must stand. */
void skill_caster_moved(tyd_ctx *ctx, tyd_unit *unit);

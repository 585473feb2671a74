/* How a body moves. Its position follows from the time, so its speed does not depend on how often
 * it is looked at or turned. Apart from the first two, these run in the unit's own handlers, while
 * it is in a zone. */
#pragma once

#include "zone/state.h"

static inline tyd_point body_position(const struct body *self, tyd_time now) {
    const struct leg *leg = &self->leg;
    if (!self->is_moving || leg->ends == TYD_FOREVER) return self->place.at;
    if (now >= leg->ends) return leg->to;
    return point_between(leg->from, leg->to,
                         (double)(now - leg->began) / (double)(leg->ends - leg->began));
}

bool body_has_way(tyd_ctx *ctx, const struct body *self, tyd_point goal);

/* The points are inside the zone. */
void body_walk(tyd_ctx *ctx, struct body *self, tyd_point goal, double slack);
void body_teleport(tyd_ctx *ctx, struct body *self, tyd_point to);
void body_halt(tyd_ctx *ctx, struct body *self);

/* After a change that may have slowed, frozen or freed it. */
void body_follow_speed(tyd_ctx *ctx, struct body *self);

/* Fills in an event's zone and positions. */
void body_locate(const tyd_unit *unit, tyd_unit_event *event);

/* For OP_STEP. */
tyd_handler_fn body_on_step;

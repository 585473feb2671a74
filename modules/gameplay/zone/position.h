/* Where a body is. That follows from the time, so its speed does not depend on how often it is
 * looked at or turned. From any actor of the core. */
#pragma once

#include "zone/route.h"
#include "zone/state.h"

static inline tyd_point body_position(const struct body *self, tyd_time now) {
    const struct leg *leg = &self->leg;
    if (!self->is_moving || leg->ends == TYD_FOREVER) return self->place.at;
    if (now >= leg->ends) return leg->to;
    return point_between(leg->from, leg->to,
                         (double)(now - leg->began) / (double)(leg->ends - leg->began));
}

double body_height_on_leg(const struct body *self, tyd_time now);

/* 0 unless its zone has a mesh. A leg is straight in height too. */
static inline double body_height(const struct body *self, tyd_time now) {
    return UNLIKELY(self->route) && self->is_moving ? body_height_on_leg(self, now) : self->height;
}

/* At the end of its present leg, or where it stands. */
double body_height_ahead(const struct body *self);

static inline spot body_spot(const struct body *self, tyd_time now) {
    return (spot){body_position(self, now), body_height(self, now)};
}

static inline bool body_waits_for_path(const struct body *self) {
    return UNLIKELY(self->route) && seeker_waits(&self->route->seeker);
}

/* Fills in an event's zone and positions. */
void body_locate(const tyd_unit *unit, tyd_unit_event *event);

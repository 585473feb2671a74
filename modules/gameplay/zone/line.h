/* Clear lines between bodies of one zone, and their heights. From any actor of the core. */
#pragma once

#include "zone/movement.h"

static inline bool zone_has_level(const struct zone *zone) {
    return UNLIKELY(zone->level != NULL);
}

/* For sight: by their places, as of their last steps. The order does not matter. */
static inline bool bodies_have_line(const struct body *a, const struct body *b) {
    const struct level *level = a->zone->level;
    return !zone_has_level(a->zone) || level->ops->has_line(level, (spot){a->place.at, a->height},
                                                            (spot){b->place.at, b->height});
}

/* 0 unless its zone has a mesh. A leg is straight in height too. */
double body_height(const struct body *self, tyd_time now);

/* At the end of its present leg, or where it stands. */
double body_height_ahead(const struct body *self);

static inline spot body_spot(const struct body *self, tyd_time now) {
    return (spot){body_position(self, now), body_height(self, now)};
}

bool body_can_strike(tyd_ctx *ctx, const struct body *self, spot target);

/* For hits and casts: at this instant. A game's own pathfinder must know a way between them. */
static inline bool bodies_have_line_now(tyd_ctx *ctx, const struct body *a, const struct body *b) {
    return (!zone_has_level(a->zone) && a->zone->pathfinder == NO_PATHFINDER) ||
           body_can_strike(ctx, a, body_spot(b, tyd_now(ctx)));
}

/* The same, to a point on the floor that is nearest to its own height. */
static inline bool body_has_line_to(tyd_ctx *ctx, const struct body *self, tyd_point point) {
    return body_can_strike(ctx, self, spot_at(point));
}

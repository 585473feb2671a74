/* Clear lines between bodies of one zone. From any actor of the core. */
#pragma once

#include "zone/position.h"

static inline bool zone_has_level(const struct zone *zone) {
    return UNLIKELY(zone->level != NULL);
}

/* A level, or the game's own pathfinder. */
static inline bool zone_has_obstacles(const struct zone *zone) {
    return UNLIKELY(zone->level || zone->pathfinder != NO_PATHFINDER);
}

/* For sight: by their places, as of their last steps. The order does not matter. */
static inline bool bodies_have_line(const struct body *a, const struct body *b) {
    const struct level *level = a->zone->level;
    return !zone_has_level(a->zone) || level->ops->has_line(level, (spot){a->place.at, a->height},
                                                            (spot){b->place.at, b->height});
}

bool body_can_strike(tyd_ctx *ctx, const struct body *self, spot target);

/* For hits and casts: at this instant. A game's own pathfinder must know a way between them. */
static inline bool bodies_have_line_now(tyd_ctx *ctx, const struct body *a, const struct body *b) {
    return !zone_has_obstacles(a->zone) || body_can_strike(ctx, a, body_spot(b, tyd_now(ctx)));
}

/* That, and within range too. */
static inline bool bodies_are_in_reach(tyd_ctx *ctx, const struct body *a, const struct body *b,
                                       double range) {
    tyd_time now = tyd_now(ctx);
    if (zone_has_level(a->zone))
        return level_is_in_reach(a->zone->level, body_spot(a, now), body_spot(b, now), range);
    return is_within(body_position(a, now), body_position(b, now), range) &&
           bodies_have_line_now(ctx, a, b);
}

/* A line to a point on the floor that is nearest to its own height. */
static inline bool body_has_line_to(tyd_ctx *ctx, const struct body *self, tyd_point point) {
    return body_can_strike(ctx, self, spot_at(point));
}

/* The same point, with that floor's height. */
static inline spot body_floor_at(tyd_ctx *ctx, const struct body *self, tyd_point point) {
    const struct level *level = self->zone->level;
    if (!level || level->ops->kind != LEVEL_MESH) return (spot){point, 0};
    return (spot){point,
                  level->ops->place(level, spot_at(point), body_height(self, tyd_now(ctx))).height};
}

/* A line is not enough, since it may pass over water or a pit. True with no level. */
static inline bool body_has_straight_way(tyd_ctx *ctx, const struct body *self, tyd_point point) {
    const struct level *level = self->zone->level;
    return !level || level->ops->has_straight_way(level, body_spot(self, tyd_now(ctx)), point);
}

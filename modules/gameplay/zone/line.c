/* Tells whether lines are clear, and where one can stand. */
#include "zone/line.h"

#include "zone/pathfinder.h"

bool body_can_strike(tyd_ctx *ctx, const struct body *self, spot target) {
    const struct zone *zone = self->zone;
    spot own = body_spot(self, tyd_now(ctx));
    if (zone->level) return zone->level->ops->has_line(zone->level, own, target);
    return zone->pathfinder == NO_PATHFINDER || pathfinder_has_way(ctx, self, own.at, target.at);
}

bool tyd_unit_has_line(tyd_ctx *ctx, const tyd_unit *unit, const tyd_unit *other) {
    return tyd_unit_zone(unit).bits && tyd_unit_zone(unit).bits == tyd_unit_zone(other).bits &&
           bodies_have_line_now(ctx, unit->body, other->body);
}

bool tyd_unit_has_line_to(tyd_ctx *ctx, const tyd_unit *unit, tyd_point point) {
    return tyd_unit_zone(unit).bits && is_inside(point, unit->body->zone->def.half_size) &&
           body_has_line_to(ctx, unit->body, point);
}

tyd_status tyd_zone_nearest_free(tyd_ctx *ctx, tyd_actor zone, tyd_point wanted, tyd_point *found) {
    const struct zone *self = zone_of(ctx, zone);
    if (!self) return TYD_NOT_FOUND;
    if (!found || !is_inside(wanted, self->def.half_size)) return TYD_INVALID;
    *found = zone_place(self, spot_at(wanted), 0).at;
    return TYD_OK;
}

bool tyd_zone_has_line(tyd_ctx *ctx, tyd_actor zone, tyd_point a, tyd_point b) {
    const struct zone *self = zone_of(ctx, zone);
    if (!self || !is_inside(a, self->def.half_size) || !is_inside(b, self->def.half_size))
        return false;
    return !self->level || self->level->ops->has_line(
                               self->level, (spot){a, zone_place(self, spot_at(a), 0).height},
                               (spot){b, zone_place(self, spot_at(b), 0).height});
}

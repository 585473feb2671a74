/* Tells whether lines are clear. */
#include "zone/line.h"

double body_height(const struct body *self, tyd_time now) {
    return self->height;
}

double body_height_ahead(const struct body *self) {
    return self->height;
}

bool body_can_strike(tyd_ctx *ctx, const struct body *self, spot target) {
    const struct level *level = self->zone->level;
    return !level || level->ops->has_line(level, body_spot(self, tyd_now(ctx)), target);
}

double tyd_unit_height(const tyd_ctx *ctx, const tyd_unit *unit) {
    return tyd_unit_zone(unit).bits ? body_height(unit->body, tyd_now(ctx)) : 0;
}

bool tyd_unit_has_line(tyd_ctx *ctx, const tyd_unit *unit, const tyd_unit *other) {
    return tyd_unit_zone(unit).bits && tyd_unit_zone(unit).bits == tyd_unit_zone(other).bits &&
           bodies_have_line_now(ctx, unit->body, other->body);
}

bool tyd_unit_has_line_to(tyd_ctx *ctx, const tyd_unit *unit, tyd_point point) {
    return tyd_unit_zone(unit).bits && is_inside(point, unit->body->zone->def.half_size) &&
           body_has_line_to(ctx, unit->body, point);
}

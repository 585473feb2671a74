/* Reads a body's place, height and path. */
#include "zone/position.h"

double body_height_on_leg(const struct body *self, tyd_time now) {
    const struct leg *leg = &self->leg;
    const struct route *route = self->route;
    if (leg->ends == TYD_FOREVER) return self->height;
    if (now >= leg->ends) return route->to_height;
    return route->from_height + (route->to_height - route->from_height) *
                                    (double)(now - leg->began) / (double)(leg->ends - leg->began);
}

double body_height_ahead(const struct body *self) {
    return self->route && self->is_moving ? self->route->to_height : self->height;
}

void body_locate(const tyd_unit *unit, tyd_unit_event *event) {
    if (!unit->body->zone) return;
    event->zone = unit->body->zone->id;
    event->position = body_position(unit->body, event->time);
    event->heading_for = tyd_unit_heading_for(unit);
}

tyd_actor tyd_unit_zone(const tyd_unit *unit) {
    return unit && unit->body && unit->body->zone ? unit->body->zone->id : (tyd_actor){0};
}

tyd_point tyd_unit_position(const tyd_ctx *ctx, const tyd_unit *unit) {
    return tyd_unit_zone(unit).bits ? body_position(unit->body, tyd_now(ctx)) : (tyd_point){0, 0};
}

tyd_point tyd_unit_heading_for(const tyd_unit *unit) {
    if (!tyd_unit_zone(unit).bits) return (tyd_point){0, 0};
    return unit->body->is_moving ? unit->body->leg.to : unit->body->place.at;
}

double tyd_unit_height(const tyd_ctx *ctx, const tyd_unit *unit) {
    return tyd_unit_zone(unit).bits ? body_height(unit->body, tyd_now(ctx)) : 0;
}

size_t tyd_unit_path(const tyd_unit *unit, tyd_point *found, size_t room) {
    if (!tyd_unit_zone(unit).bits || !unit->body->is_moving || body_waits_for_path(unit->body))
        return 0;
    const struct route *route = unit->body->route;
    tyd_point first = unit->body->leg.to;
    bool goes_on = route && points_match(first, route->path.spots[route->next].at);
    size_t count = goes_on ? route->path.count - route->next : 1;
    for (size_t i = 0; found && i < MIN(count, room); i++)
        found[i] = i == 0 ? first : route->path.spots[route->next + i].at;
    return count;
}

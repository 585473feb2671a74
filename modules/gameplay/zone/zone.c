/* Starts, stops and searches a zone, and lets bodies in and out. */
#include "zone/zone.h"

#include <stdlib.h>

#include "level/load.h"
#include "zone/movement.h"
#include "zone/population.h"
#include "zone/route.h"
#include "zone/sight.h"
#include "zone/sightings.h"

#define PERIOD_MAX TYD_HOURS(1)

static bool resolve_length(double *length, double fallback, double min) {
    *length = *length == 0 ? fallback : *length == (double)TYD_ZERO ? 0 : *length;
    return *length >= min && *length <= TYD_LENGTH_MAX;
}

static bool resolve_duration(tyd_duration *duration, tyd_duration fallback, tyd_duration min,
                             tyd_duration max) {
    *duration = *duration == 0 ? fallback : *duration == TYD_ZERO ? 0 : *duration;
    return *duration >= min && *duration <= max;
}

bool zone_def_resolve(tyd_zone_def *def) {
    def->sight_limit = def->sight_limit == 0 ? 1024 : MIN(def->sight_limit, INT32_MAX);
    if (def->view_bytes == 0) def->view_bytes = 32 << 10;
    return def->view_bytes >= 1 << 10 && def->view_bytes <= 1 << 20 &&
           resolve_duration(&def->view_period, TYD_MS(50), TYD_MS(10), TYD_SEC(1)) &&
           level_def_is_valid(def) && resolve_length(&def->half_size, HALF_SIZE_USUAL, SLACK) &&
           resolve_length(&def->cell_size, 16, 0.25) && resolve_length(&def->sight_margin, 1, 0) &&
           resolve_length(&def->heal_threat, 0.5, 0) &&
           resolve_duration(&def->step, TYD_MS(100), TYD_MS(1), PERIOD_MAX) &&
           resolve_duration(&def->linger, TYD_SEC(5), 0, TYD_FOREVER) &&
           resolve_duration(&def->attack_period, TYD_MS(100), TYD_MS(10), PERIOD_MAX) &&
           resolve_duration(&def->chase_period, TYD_MS(200), TYD_MS(10), PERIOD_MAX) &&
           resolve_duration(&def->wander_period, TYD_MS(500), TYD_MS(10), PERIOD_MAX);
}

void zone_start(struct zone *self, tyd_actor id, const tyd_zone_def *def, uint32_t pathfinder,
                const struct zone_observer *observer) {
    *self = (struct zone){ROLE_ZONE, pathfinder, id, .def = *def, .observer = observer};
    for (side each = 0; each < SIDES; each++) population_start(&self->sides[each], def->cell_size);
    list_init(&self->crowd.bodies);
}

void zone_take_level(struct zone *self, const struct level *level, struct searches *searches) {
    tyd_point low = level->info.low, high = level->info.high;
    self->def.half_size = MAX(self->def.half_size, MAX(MAX(-low.x, high.x), MAX(-low.y, high.y)));
    self->level = level;
    self->searches = searches;
}

static void evict(void *ctx, struct grid_item *item) {
    struct body *body = body_at(item);
    if (body->side == SIDE_PLAYERS)
        unit_report(ctx, body->unit, TYD_UNIT_STRANDED, (tyd_actor){0}, 0);
    body_leave(ctx, body);
    if (body->side == SIDE_MONSTERS) tyd_stop(ctx, body->unit->id);
}

static void blind(void *ctx, struct grid_item *item) {
    sightings_drop_all(ctx, body_at(item));
}

void zone_stop(tyd_ctx *ctx, struct zone *self) {
    self->role = ROLE_NONE;
    for (side each = 0; each < SIDES; each++)
        population_visit(&self->sides[each], (tyd_point){0, 0}, 2 * TYD_LENGTH_MAX, blind, ctx);
    for (side each = SIDES; each-- > 0;) population_stop(&self->sides[each], evict, ctx);
    level_release(self->level);
    free(self->nearest.items);
    free(self->parties.members);
}

void body_init(struct body *self, tyd_unit *unit, side own_side, double sight) {
    *self = (struct body){.unit = unit, .side = (uint8_t)own_side, .sight = sight};
    list_init(&self->in_crowd);
    unit->body = self;
}

tyd_status body_enter(tyd_ctx *ctx, struct body *self, struct zone *zone, spot at) {
    if (!is_inside(at.at, zone->def.half_size)) return TYD_INVALID;
    struct route *route =
        zone->level ? route_create(zone->searches, zone->level, self->unit->id) : NULL;
    if ((zone->level && !route) || !population_make_room(&zone->sides[self->side], self) ||
        !parties_add(&zone->parties, (struct party_member){self->party, self})) {
        route_destroy(ctx, route);
        return TYD_NO_MEMORY;
    }
    body_leave(ctx, self);
    self->zone = zone;
    self->route = route;
    zone->arrivals = MAX(zone->arrivals + 1, 1); /* it wraps */
    self->arrival = zone->arrivals;
    population_add(&zone->sides[self->side], self, at.at);
    body_teleport(ctx, self, at);
    return TYD_OK;
}

void body_leave(tyd_ctx *ctx, struct body *self) {
    struct zone *zone = self->zone;
    if (!zone) return;
    zone->observer->leaving(ctx, self);
    if (self->unit->listener) self->unit->listener->leave_zone(ctx, self->unit);
    sight_leave(ctx, self);
    population_remove(&zone->sides[self->side], self);
    parties_remove(&zone->parties, (struct party_member){self->party, self});
    route_destroy(ctx, self->route);
    self->route = NULL;
    self->height = 0;
    self->zone = NULL;
    self->is_moving = false;
}

typedef struct {
    tyd_actor *found;
    size_t room;
    size_t count;
} finds;

static void add_find(void *context, struct grid_item *item) {
    finds *self = context;
    if (self->count < self->room) self->found[self->count] = body_at(item)->unit->id;
    self->count++;
}

size_t tyd_zone_units_near(tyd_ctx *ctx, tyd_actor zone, tyd_who who, tyd_point centre,
                           double radius, tyd_actor *found, size_t room) {
    const struct zone *self = zone_of(ctx, zone);
    finds all = {found, found ? room : 0, 0};
    bool is_valid = self && isfinite(centre.x) && isfinite(centre.y) && radius >= 0;
    for (side each = 0; each < SIDES && is_valid; each++) {
        if (who & (each == SIDE_PLAYERS ? TYD_PLAYERS : TYD_MONSTERS))
            population_visit(&self->sides[each], centre, radius, add_find, &all);
    }
    return all.count;
}

double tyd_distance(tyd_point a, tyd_point b) {
    return distance(a, b);
}

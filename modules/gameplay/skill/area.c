/* Finds the units in a skill's circle or cone. */
#include "skill/area.h"

#include "zone/line.h"
#include "zone/population.h"

/* The grid has each unit as of its last step, so the search is wider by a step at this speed. */
#define SPEED_ALLOWED_FOR 40.0

typedef struct {
    tyd_ctx *ctx;
    const tyd_unit *caster;
    const skill_row *skill;
    skill_aim aim;
    const tyd_unit *hub; /* at the centre, or NULL on the ground */
    tyd_point centre;
    double height; /* of the centre */
    victims *found;
} search;

static bool is_in_arc(const search *self, tyd_point at) {
    tyd_point centre = self->centre, ahead = self->aim.at;
    double along =
        (ahead.x - centre.x) * (at.x - centre.x) + (ahead.y - centre.y) * (at.y - centre.y);
    if (self->skill->row.arc >= FULL_CIRCLE || points_match(at, centre)) return true;
    /* Aimed at its own feet it has no direction, and must not become a circle. */
    return !points_match(ahead, centre) &&
           along >= self->skill->least_cosine * distance(centre, ahead) * distance(centre, at);
}

static bool is_exposed(const search *self, const tyd_unit *unit) {
    if (!heights_are_within(self->height, tyd_unit_height(self->ctx, unit),
                            self->skill->row.radius))
        return false;
    if (!self->hub)
        return body_can_strike(self->ctx, unit->body, (spot){self->centre, self->height});
    return unit == self->hub || bodies_have_line_now(self->ctx, self->hub->body, unit->body);
}

/* Ids break ties, so that the grid's order does not. */
static bool comes_before(victim a, victim b) {
    return a.gap < b.gap || (a.gap == b.gap && a.id.bits < b.id.bits);
}

static void consider(void *context, struct grid_item *item) {
    const search *self = context;
    const tyd_skill_row *row = &self->skill->row;
    const tyd_unit *unit = body_at(item)->unit;
    tyd_point at = tyd_unit_position(self->ctx, unit);
    if (!is_within(self->centre, at, row->radius) || !skill_suits(row, self->caster, unit)) return;
    victim one = {unit->id, unit == self->aim.target ? -1 : squared_distance(self->centre, at),
                  unit->body->side == SIDE_MONSTERS};
    victims *all = self->found;
    bool is_full = all->count == (size_t)row->max_targets;
    if (is_full && !comes_before(one, all->items[all->count - 1])) return;
    if (!is_in_arc(self, at) || !is_exposed(self, unit)) return;
    size_t place = is_full ? all->count - 1 : all->count++;
    for (; place > 0 && comes_before(one, all->items[place - 1]); place--)
        all->items[place] = all->items[place - 1];
    all->items[place] = one;
}

void area_gather(tyd_ctx *ctx, const tyd_unit *caster, const skill_row *skill, skill_aim aim,
                 victims *found) {
    const tyd_skill_row *row = &skill->row;
    found->count = 0;
    if (row->radius == 0) {
        bool is_monster = aim.target->body && aim.target->body->side == SIDE_MONSTERS;
        found->items[found->count++] = (victim){aim.target->id, 0, is_monster};
        return;
    }
    const struct zone *zone = caster->body->zone;
    const tyd_unit *hub = row->area == TYD_AREA_CASTER   ? caster
                          : row->area == TYD_AREA_TARGET ? aim.target
                                                         : NULL;
    spot centre =
        hub ? body_spot(hub->body, tyd_now(ctx)) : body_floor_at(ctx, caster->body, aim.at);
    search self = {ctx, caster, skill, aim, hub, centre.at, centre.height, found};
    double reach = row->radius + SPEED_ALLOWED_FOR * (double)zone->def.step / (double)TYD_SEC(1);
    for (side each = 0; each < SIDES; each++)
        population_visit(&zone->sides[each], self.centre, reach, consider, &self);
}

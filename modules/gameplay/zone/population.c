/* Files bodies in the grids of their tiers. */
#include "zone/population.h"

void population_start(struct population *self, double cell_size) {
    for (size_t i = 0; i < TIERS; i++)
        self->tiers[i].grid.cell_size = cell_size * (1 << (MAX(i, 1) - 1));
}

void population_stop(struct population *self, grid_visitor *remove, void *context) {
    for (size_t i = 0; i < TIERS; i++) {
        grid_drain(&self->tiers[i].grid, remove, context);
        grid_free(&self->tiers[i].grid);
    }
}

static uint8_t tier_for(const struct population *self, double reach) {
    uint8_t tier = reach > 0;
    while (tier < TIERS - 1 && reach > 2 * self->tiers[tier].grid.cell_size) tier++;
    return tier;
}

/* One in a crowd looks for itself. */
static double reach_of(const struct body *body) {
    return body->looks_in_turns ? 0 : body->sight;
}

bool population_make_room(struct population *self, const struct body *body) {
    return grid_make_room(&self->tiers[tier_for(self, body->sight)].grid);
}

void population_add(struct population *self, struct body *body, tyd_point at) {
    body->tier = tier_for(self, reach_of(body));
    struct tier *tier = &self->tiers[body->tier];
    grid_add(&tier->grid, &body->place, at);
    tier->reach = MAX(tier->reach, reach_of(body));
    self->used_tiers |= 1U << body->tier;
    self->count++;
}

void population_remove(struct population *self, struct body *body) {
    struct tier *tier = &self->tiers[body->tier];
    grid_remove(&tier->grid, &body->place);
    self->count--;
    if (tier->grid.count > 0) return;
    tier->reach = 0;
    self->used_tiers &= ~(1U << body->tier);
}

void population_refile(struct population *self, struct body *body) {
    uint8_t wanted = tier_for(self, reach_of(body));
    if (wanted != body->tier && grid_make_room(&self->tiers[wanted].grid)) {
        population_remove(self, body);
        population_add(self, body, body->place.at);
    }
    self->tiers[body->tier].reach = MAX(self->tiers[body->tier].reach, reach_of(body));
}

void population_visit(const struct population *self, tyd_point centre, double radius,
                      grid_visitor *visit, void *context) {
    FOR_EACH_TIER (each, self) grid_visit(&each->grid, centre, &radius, visit, context);
}

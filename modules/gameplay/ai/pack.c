/* Finds those of a monster's pack that are near enough to answer it. */
#include "ai/pack.h"

#include "ai/threat.h"
#include "zone/movement.h"
#include "zone/population.h"

typedef struct {
    const struct monster *caller;
    tyd_time now;
    size_t count;
    struct monster *mates[TYD_PACK_MAX];
} muster;

/* Their homes count too, so that a wander does not break up a pack. */
static void consider(void *context, struct grid_item *item) {
    muster *self = context;
    const struct monster *caller = self->caller;
    struct monster *other = monster_of(body_at(item));
    const rulebook *ours = rulebook_of(caller->row), *theirs = rulebook_of(other->row);
    if (other == caller || self->count == TYD_PACK_MAX || monster_unit(other)->buffs.is_dead ||
        !theirs->pack || !words_match(ours->pack, theirs->pack))
        return;
    if (is_within(caller->home, other->home, ours->pack_range) ||
        is_within(body_position(&caller->fighter.body, self->now),
                  body_position(&other->fighter.body, self->now), ours->pack_range))
        self->mates[self->count++] = other;
}

void pack_call(tyd_ctx *ctx, struct monster *caller, struct fighter *foe) {
    const rulebook *book = rulebook_of(caller->row);
    const struct body *body = &caller->fighter.body;
    if (!book->pack || !foe || foe->body.side == SIDE_MONSTERS) return;
    muster near = {caller, .now = tyd_now(ctx)};
    double reach = book->pack_range + 2 * caller->row->wander_radius;
    population_visit(&body->zone->sides[SIDE_MONSTERS], body_position(body, near.now), reach,
                     consider, &near);
    for (size_t i = 0; i < near.count; i++) threat_join(ctx, near.mates[i], foe);
}

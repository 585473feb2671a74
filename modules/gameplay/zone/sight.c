/* Begins and ends sightings. */
#include "zone/sight.h"

#include <stdlib.h>

#include "common/prefetch.h"

static void begin(tyd_ctx *ctx, struct body *watcher, struct body *seen) {
    if (watcher->seen_count >= watcher->zone->def.sight_limit) return;
    struct sighting *self = malloc(sizeof *self);
    if (!self) return; /* the next move of either tries again */
    *self = (struct sighting){.watcher = watcher, .seen = seen};
    list_append(&watcher->seen, &self->in_watcher);
    list_append(&seen->watchers, &self->in_seen);
    watcher->seen_count++;
    seen->watcher_count++;
    unit_report(ctx, watcher->unit, TYD_SIGHT_ENTERED, seen->unit->id, 0);
    watcher->zone->observer->sighted(ctx, self);
}

static void end(tyd_ctx *ctx, struct sighting *self) {
    struct body *watcher = self->watcher, *seen = self->seen;
    list_remove(&self->in_watcher);
    list_remove(&self->in_seen);
    free(self);
    watcher->seen_count--;
    seen->watcher_count--;
    unit_report(ctx, watcher->unit, TYD_SIGHT_LEFT, seen->unit->id, 0);
    watcher->zone->observer->lost_sight(ctx, watcher, seen);
}

static bool lasts(const struct sighting *self) {
    const struct body *watcher = self->watcher;
    return is_within(watcher->place.at, self->seen->place.at,
                     watcher->sight + watcher->zone->def.sight_margin);
}

static bool can_sight(const struct body *watcher, const struct body *other) {
    return watcher->sight > 0 && is_within(watcher->place.at, other->place.at, watcher->sight);
}

typedef struct {
    tyd_ctx *ctx;
    struct body *mover;
    uint64_t mark;
} update;

static void meet(void *context, struct grid_item *item) {
    const update *self = context;
    struct body *other = CONTAINER_OF(item, struct body, place);
    if (other == self->mover) return;
    self->mover->last_met = (uintptr_t)other;
    if (other->seen_mark != self->mark && can_sight(self->mover, other))
        begin(self->ctx, self->mover, other);
    if (other->watcher_mark != self->mark && can_sight(other, self->mover))
        begin(self->ctx, other, self->mover);
}

/* How far from a body there may be one of a side that it sees, or is seen by. */
static double reach_to(const struct body *body, side others) {
    if (others == SIDE_MONSTERS && body->side == SIDE_MONSTERS) return 0;
    return MAX(body->sight, body->zone->widest_sight[others]);
}

void sight_prefetch(const struct body *body) {
    prefetch((uintptr_t)body->seen.next - offsetof(struct sighting, in_watcher),
             sizeof(struct sighting));
    prefetch((uintptr_t)body->watchers.next - offsetof(struct sighting, in_seen),
             sizeof(struct sighting));
    prefetch(body->last_met, offsetof(struct body, seen));
    for (side others = 0; others < SIDES; others++) {
        double reach = reach_to(body, others);
        if (reach > 0) grid_prefetch(&body->zone->grids[others], body->place.at, reach);
    }
}

void sight_update(tyd_ctx *ctx, struct body *body) {
    struct zone *zone = body->zone;
    update self = {ctx, body, ++zone->last_mark};
    LIST_FOR_EACH (each, &body->seen, struct sighting, in_watcher) {
        each->seen->seen_mark = self.mark;
        if (!lasts(each)) end(ctx, each);
    }
    LIST_FOR_EACH (each, &body->watchers, struct sighting, in_seen) {
        each->watcher->watcher_mark = self.mark;
        if (!lasts(each)) end(ctx, each);
    }
    zone->widest_sight[body->side] = MAX(zone->widest_sight[body->side], body->sight);
    for (side others = 0; others < SIDES; others++) {
        double reach = reach_to(body, others);
        if (reach > 0) grid_visit(&zone->grids[others], body->place.at, reach, meet, &self);
    }
}

void sight_end_all(tyd_ctx *ctx, struct body *body) {
    LIST_FOR_EACH (each, &body->seen, struct sighting, in_watcher) end(ctx, each);
    LIST_FOR_EACH (each, &body->watchers, struct sighting, in_seen) end(ctx, each);
}

/* Begins, ends and lists sightings. */
#include "zone/sightings.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 2 };

static bool resize(struct sightings *self, uint32_t capacity) {
    struct sighting *items = realloc(self->items, capacity * sizeof *items);
    if (items) *self = (struct sightings){items, self->count, capacity};
    return items != NULL;
}

/* By half, since the lists of a crowd are most of a zone's memory. */
static bool make_room(struct sightings *self) {
    return self->count < self->capacity ||
           resize(self, MAX(self->capacity + self->capacity / 2, FIRST_CAPACITY));
}

bool sighting_begin(tyd_ctx *ctx, struct body *watcher, struct body *seen) {
    struct sightings *own = &watcher->seen, *others = &seen->watchers;
    if (!make_room(own) || !make_room(others)) return false;
    own->items[own->count] = (struct sighting){seen, others->count, 0};
    others->items[others->count++] =
        (struct sighting){watcher, own->count++, watcher->zone->sightings++};
    unit_report(ctx, watcher->unit, TYD_SIGHT_ENTERED, seen->unit->id, 0);
    watcher->zone->observer->sighted(ctx, watcher, &own->items[own->count - 1]);
    return true;
}

/* Returns the item that has taken its place, or NULL. */
static const struct sighting *take_out(struct sightings *self, uint32_t index) {
    self->items[index] = self->items[--self->count];
    if (self->count > FIRST_CAPACITY && self->count < self->capacity / 4)
        resize(self, self->capacity / 2);
    return index < self->count ? &self->items[index] : NULL;
}

void sighting_end(tyd_ctx *ctx, struct body *watcher, struct sighting *sighting) {
    struct sighting ended = *sighting;
    uint32_t index = (uint32_t)(sighting - watcher->seen.items);
    const struct sighting *moved = take_out(&watcher->seen, index);
    if (moved) moved->other->watchers.items[moved->twin].twin = index;
    moved = take_out(&ended.other->watchers, ended.twin);
    if (moved) watchers_sighting(moved)->twin = ended.twin;
    const struct unit_listener *listener = watcher->unit->listener;
    if (listener) listener->lose_sight(ctx, watcher->unit, ended.other, ended.note);
    unit_report(ctx, watcher->unit, TYD_SIGHT_LEFT, ended.other->unit->id, 0);
    watcher->zone->observer->lost_sight(ctx, watcher, ended.other);
}

void sightings_end_all(tyd_ctx *ctx, struct body *body) {
    while (body->seen.count > 0) sighting_end(ctx, body, &body->seen.items[body->seen.count - 1]);
    while (body->watchers.count > 0) {
        const struct sighting *last = &body->watchers.items[body->watchers.count - 1];
        sighting_end(ctx, last->other, watchers_sighting(last));
    }
    free(body->seen.items);
    free(body->watchers.items);
    body->seen = body->watchers = (struct sightings){0};
}

static uint32_t age_of(const struct body *watcher, uint64_t index) {
    const struct sighting *self = &watcher->seen.items[index];
    return watcher->zone->sightings - self->other->watchers.items[self->twin].note;
}

static int oldest_first(const void *a, const void *b, void *watcher) {
    uint32_t first = age_of(watcher, ((const tyd_actor *)a)->bits),
             second = age_of(watcher, ((const tyd_actor *)b)->bits);
    return (first < second) - (first > second);
}

/* `found` holds indexes until they are in order. */
size_t tyd_unit_seen(const tyd_unit *unit, tyd_actor *found, size_t room) {
    if (!unit || !unit->body) return 0;
    struct body *self = unit->body;
    size_t kept = found ? MIN(room, self->seen.count) : 0;
    if (kept == 0) return self->seen.count;
    for (size_t i = 0; i < kept; i++) found[i].bits = i;
    qsort_r(found, kept, sizeof *found, oldest_first, self);
    for (size_t i = kept; i < self->seen.count; i++) {
        size_t at = kept;
        while (at > 0 && age_of(self, i) > age_of(self, found[at - 1].bits)) at--;
        if (at == kept) continue;
        memmove(found + at + 1, found + at, (kept - at - 1) * sizeof *found);
        found[at].bits = i;
    }
    for (size_t i = 0; i < kept; i++) found[i] = self->seen.items[found[i].bits].other->unit->id;
    return self->seen.count;
}

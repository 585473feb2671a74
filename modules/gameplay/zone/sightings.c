/* Begins, ends and lists sightings. */
#include "zone/sightings.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 2, LEAD = 8 };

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

/* The other's unit is read only if someone wants to know. */
static void report(tyd_ctx *ctx, const struct body *watcher, uint16_t event,
                   const struct body *other) {
    if (unit_is_heard(ctx, watcher->unit, event))
        unit_report(ctx, watcher->unit, event, other->unit->id, 0);
}

bool sighting_begin(tyd_ctx *ctx, struct body *watcher, struct body *seen) {
    struct sightings *own = &watcher->seen, *others = &seen->watchers;
    if (!make_room(own) || !make_room(others)) return false;
    own->items[own->count] = (struct sighting){seen, others->count, 0};
    others->items[others->count++] =
        (struct sighting){watcher, own->count++, watcher->zone->sightings++};
    seen->prompt_watchers += !watcher->looks_in_turns;
    report(ctx, watcher, TYD_SIGHT_ENTERED, seen);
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
    ended.other->prompt_watchers -= !watcher->looks_in_turns;
    const struct unit_listener *listener = watcher->unit->listener;
    if (listener) listener->lose_sight(ctx, watcher->unit, ended.other, ended.note);
    report(ctx, watcher, TYD_SIGHT_LEFT, ended.other);
    watcher->zone->observer->lost_sight(ctx, watcher, ended.other);
}

static void prefetch_removal(const struct sightings *self, uint32_t index) {
    __builtin_prefetch(&self->items[index]);
    __builtin_prefetch(&self->items[self->count - 1]);
}

void sighting_prefetch_end(const struct sighting *sighting) {
    prefetch_removal(&sighting->other->watchers, sighting->twin);
}

void sightings_set_in_turns(struct body *watcher, bool looks_in_turns) {
    if (watcher->looks_in_turns == looks_in_turns) return;
    watcher->looks_in_turns = looks_in_turns;
    FOR_EACH_SIGHTING (each, &watcher->seen)
        each->other->prompt_watchers += looks_in_turns ? UINT32_MAX : 1;
}

/* In a crowd each end waits for memory several times, so later ones are asked for ahead. */
static struct sighting *last_of(const struct sightings *self, bool is_seen) {
    struct sighting *last = &self->items[self->count - 1];
    if (self->count <= 2 * LEAD) return last;
    __builtin_prefetch(&last[-2L * LEAD].other->seen);
    const struct body *other = last[-LEAD].other;
    prefetch_removal(is_seen ? &other->watchers : &other->seen, last[-LEAD].twin);
    return last;
}

void sightings_end_all(tyd_ctx *ctx, struct body *body) {
    while (body->seen.count > 0) sighting_end(ctx, body, last_of(&body->seen, true));
    while (body->watchers.count > 0) {
        const struct sighting *last = last_of(&body->watchers, false);
        sighting_end(ctx, last->other, watchers_sighting(last));
    }
    sightings_drop_all(ctx, body);
}

void sightings_drop_all(tyd_ctx *ctx, struct body *body) {
    if (tyd_event_is_heard(ctx, TYD_SIGHT_LEFT)) {
        FOR_EACH_SIGHTING (each, &body->seen) report(ctx, body, TYD_SIGHT_LEFT, each->other);
    }
    free(body->seen.items);
    free(body->watchers.items);
    body->seen = body->watchers = (struct sightings){0};
    body->prompt_watchers = 0;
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

/* Who sees whom. Monsters don't see each other, so one that no player is near has no sightings. */
#pragma once

#include "zone/state.h"

static inline bool body_sees_its_limit(const struct body *self) {
    return self->seen.count >= self->zone->def.sight_limit;
}

/* False if memory runs out. */
bool sighting_begin(tyd_ctx *ctx, struct body *watcher, struct body *seen);

/* The last of each list takes the place of its item. */
void sighting_end(tyd_ctx *ctx, struct body *watcher, struct sighting *sighting);

/* Brings into the cache what an end will touch, once the other body's own fields are there. */
void sighting_prefetch_end(const struct sighting *sighting);

void sightings_set_in_turns(struct body *watcher, bool looks_in_turns);

void sightings_end_all(tyd_ctx *ctx, struct body *body);

/* The same, at far less cost, if it is done for every body of a zone that is stopping. Only
 * subscribers are told. */
void sightings_drop_all(tyd_ctx *ctx, struct body *body);

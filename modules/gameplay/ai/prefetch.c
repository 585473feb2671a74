/* A thought follows pointers from a monster to a threat entry, on to the foe, and to the foe's
 * unit. Each is fetched some turns after the one that leads to it. The list can't be walked without
 * waiting for each monster, so those are fetched in the order that they had last time. */
#include "ai/prefetch.h"

#include "common/prefetch.h"

/* Turns before the thought. */
enum { FOE_LEAD = PREFETCH_LEAD / 2, FOES_UNIT_LEAD = 1 };

static const struct fighter *foe_after(const prefetcher *self, size_t turns) {
    const struct monster *monster = self->coming[(self->turn + turns) % PREFETCH_LEAD];
    return monster && monster->target ? monster->target->foe : NULL;
}

static struct monster *meet_next(prefetcher *self) {
    if (self->next == self->batch) return NULL;
    struct monster *met = CONTAINER_OF(self->next, struct monster, in_batch);
    self->next = self->next->next;
    if (met->later_in_batch) prefetch(met->later_in_batch, offsetof(struct monster, alone_since));
    __builtin_prefetch(&monster_unit(met)->id);
    __builtin_prefetch(&monster_unit(met)->buffs.traits);
    if (met->target) prefetch((uintptr_t)met->target, offsetof(struct threat_entry, in_foe));
    return met;
}

struct monster *prefetcher_next(prefetcher *self) {
    struct monster **place = &self->coming[self->turn++ % PREFETCH_LEAD];
    struct monster *present = *place;
    *place = meet_next(self);
    if (present) present->later_in_batch = (uintptr_t)*place;

    const struct fighter *foe = foe_after(self, FOE_LEAD);
    if (foe) prefetch((uintptr_t)foe, offsetof(struct body, leg.speed));
    foe = foe_after(self, FOES_UNIT_LEAD);
    if (foe) __builtin_prefetch(&foe->body.unit->id);
    return present;
}

void prefetcher_start(prefetcher *self, list *batch) {
    *self = (prefetcher){.batch = batch, .next = batch->next};
    for (size_t i = 0; i < PREFETCH_LEAD; i++) prefetcher_next(self);
}

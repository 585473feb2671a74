/* A thought follows pointers from a monster to a grudge, on to the foe, and to the foe's unit. Each
 * is fetched some turns after the one that leads to it. The list can't be walked without waiting
 * for each monster, so those are fetched in the order that they had last time. */
#include "ai/scout.h"

#include "common/prefetch.h"

/* Turns before the thought. */
enum { FOE_LEAD = SCOUT_LEAD / 2, FOES_UNIT_LEAD = 1 };

static const struct fighter *foe_after(const scout *self, size_t turns) {
    const struct monster *monster = self->coming[(self->turn + turns) % SCOUT_LEAD];
    return monster && monster->target ? monster->target->foe : NULL;
}

static struct monster *meet_next(scout *self) {
    if (self->next == self->batch) return NULL;
    struct monster *met = CONTAINER_OF(self->next, struct monster, in_batch);
    self->next = self->next->next;
    if (met->later_in_batch) prefetch(met->later_in_batch, offsetof(struct monster, alone_since));
    __builtin_prefetch(&monster_unit(met)->id);
    __builtin_prefetch(&monster_unit(met)->buffs.traits);
    if (met->target) prefetch((uintptr_t)met->target, offsetof(struct grudge, in_foe));
    return met;
}

struct monster *scout_next(scout *self) {
    struct monster **place = &self->coming[self->turn++ % SCOUT_LEAD];
    struct monster *present = *place;
    *place = meet_next(self);
    if (present) present->later_in_batch = (uintptr_t)*place;

    const struct fighter *foe = foe_after(self, FOE_LEAD);
    if (foe) prefetch((uintptr_t)foe, offsetof(struct body, leg.speed));
    foe = foe_after(self, FOES_UNIT_LEAD);
    if (foe) __builtin_prefetch(&foe->body.unit->id);
    return present;
}

void scout_start(scout *self, list *batch) {
    *self = (scout){.batch = batch, .next = batch->next};
    for (size_t i = 0; i < SCOUT_LEAD; i++) scout_next(self);
}

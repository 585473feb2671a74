/* A thought follows pointers from a monster to a threat entry, on to the foe, and to the foe's
 * unit. Each is fetched some turns after the one that leads to it. The list can't be walked without
 * waiting for each monster, so those are fetched in the order that they had last time. */
#include "ai/prefetch.h"

#include "common/prefetch.h"

/* Turns before the thought. */
enum { FOE_LEAD = PREFETCH_LEAD / 2, FOES_UNIT_LEAD = 1 };

enum { WATCHERS_PREFETCHED = 16 };

static const struct fighter *foe_after(const prefetcher *self, size_t turns) {
    const struct monster *monster = self->coming[(self->turn + turns) % PREFETCH_LEAD];
    const struct threat_entry *first =
        monster ? LIST_FIRST(&monster->threats, struct threat_entry, in_holder) : NULL;
    return first ? (monster->target ? monster->target : first)->foe : NULL;
}

static ALWAYS_INLINE void prefetch_threat(const struct monster *monster) {
    prefetch((uintptr_t)monster->threats.next - offsetof(struct threat_entry, in_holder),
             sizeof(struct threat_entry));
}

static struct monster *meet_next(prefetcher *self) {
    if (self->next == self->batch) return NULL;
    struct monster *met = CONTAINER_OF(self->next, struct monster, in_batch);
    self->next = self->next->next;
    if (met->later_in_batch) prefetch(met->later_in_batch, offsetof(struct monster, extra_states));
    __builtin_prefetch(&monster_unit(met)->id);
    __builtin_prefetch(&monster_unit(met)->buffs.traits);
    prefetch_threat(met);
    return met;
}

struct monster *prefetcher_next(prefetcher *self) {
    struct monster **place = &self->coming[self->turn++ % PREFETCH_LEAD];
    struct monster *present = *place;
    *place = meet_next(self);
    if (present) present->later_in_batch = (uintptr_t)*place;

    const struct fighter *foe = foe_after(self, FOE_LEAD);
    if (foe) prefetch((uintptr_t)foe, offsetof(struct body, goal));
    foe = foe_after(self, FOES_UNIT_LEAD);
    if (foe) __builtin_prefetch(&foe->body.unit->id);
    return present;
}

void prefetcher_start(prefetcher *self, list *batch) {
    *self = (prefetcher){.batch = batch, .next = batch->next};
    for (size_t i = 0; i < PREFETCH_LEAD; i++) prefetcher_next(self);
}

/* All that are asked for together take one wait, where a walk of the lists takes one for each. */
void prefetch_for_step(struct body *body) {
    if (monster_of(body)) prefetch_threat(monster_of(body));
    if (list_is_empty(&fighter_of(body)->threats)) return;
    const struct sighting *watchers = body->watchers.items;
    size_t count = MIN(body->watchers.count, WATCHERS_PREFETCHED);
    for (size_t i = 0; i < count; i++)
        prefetch((uintptr_t)watchers[i].other, offsetof(struct monster, home));
    for (size_t i = 0; i < count; i++) {
        const struct monster *each = monster_of(watchers[i].other);
        if (!each) continue;
        __builtin_prefetch(watchers_sighting(&watchers[i]));
        prefetch_threat(each);
    }
}

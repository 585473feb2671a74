/* A core's actor slots and their ids.
 *
 * A spawn on another core returns its id at once, so other cores can claim ids here without a lock:
 * a fresh index, or an id that was lent before and has come back. A message may then arrive before
 * the spawn does, and waits in the mailbox of the vacant slot. */
#pragma once

#include "base/id.h"
#include "base/slab.h"
#include "scheduler/actor.h"

/* A vacant slot holds this with its next id, or 0 if it has never been used. */
#define ID_IS_VACANT (UINT64_C(1) << 63)

struct actor_table {
    uint32_t place;
    /* Generations are XORed with it, so that a later node with this number has other ids. */
    uint32_t salt;
    uint32_t own_next; /* a run of fresh indexes that this core has claimed */
    uint32_t own_end;
    struct actor *first_vacant;
    slab slots;

    alignas(CACHE_LINE) _Atomic uint64_t fresh;
    _Atomic uint64_t first_spare; /* a stack of ids; each push has a new generation, so no ABA */
    slab spare_links;
};

bool actor_table_init(struct actor_table *self, uint32_t place);
void actor_table_free(struct actor_table *self);

static inline struct actor *actor_table_at(const struct actor_table *self, uint32_t index) {
    struct actor *page = (struct actor *)(void *)self->slots.pages[index >> SLAB_PAGE_BITS];
    return &page[index & (SLAB_PAGE_ITEMS - 1)];
}

/* The live actor with an id of this core, or NULL. */
static inline struct actor *actor_table_find(const struct actor_table *self, uint64_t id) {
    if (UNLIKELY(id_index(id) >= self->slots.capacity)) return NULL;
    struct actor *actor = actor_table_at(self, id_index(id));
    return LIKELY(actor->id == id) ? actor : NULL;
}

/* Every slot in use has an index below this. */
uint32_t actor_table_end(const struct actor_table *self);

static inline bool actor_is_live(const struct actor *slot) {
    return slot->id != 0 && !(slot->id & ID_IS_VACANT);
}

/* Each claims an id for a new actor, or returns 0. Only the second may be called by other cores. */
uint64_t actor_table_claim(struct actor_table *self);
uint64_t actor_table_lend(struct actor_table *self);

/* The vacant slot of a claimed id. NULL if the id is stale or memory runs out. */
struct actor *actor_table_unborn(struct actor_table *self, uint64_t id);

/* The same, but only if another core has claimed the id: not for one that is yet to be given. */
struct actor *actor_table_on_loan(struct actor_table *self, uint64_t id);

/* Makes a slot vacant, but keeps its id for the same actor's next life. Its mailbox is empty. */
void actor_table_keep(struct actor_table *self, struct actor *slot, uint64_t id);

/* Ends an id. The slot's mailbox is empty. */
void actor_table_release(struct actor_table *self, struct actor *slot, uint64_t id, bool was_lent);

/* Declares `each`, for every live actor. To leave early, return. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_ACTOR(each, table)                                      \
    for (uint32_t each##_index = 1, each##_end = actor_table_end(table); \
         each##_index < each##_end; each##_index++)                      \
        for (struct actor *each = actor_table_at(table, each##_index);   \
             each && actor_is_live(each); each = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

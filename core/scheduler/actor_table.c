/* Claims and releases actors' ids. */
#include "scheduler/actor_table.h"

enum { OWN_RUN = 256, FIRST_GENERATION = 1, SPARE_LINK_SIZE = 16 };

/* Turns an id into what its vacant slot holds, and back. The index changes too, so that no id,
 * whatever a client has made up, finds a slot that is not live. */
static uint64_t flip_vacancy(uint64_t id) {
    return id ^ (ID_IS_VACANT | 1);
}

static uint64_t id_for(const struct actor_table *self, uint32_t generation, uint32_t index) {
    return id_of(self->place, generation ^ self->salt, index);
}

static uint32_t generation_in(const struct actor_table *self, uint64_t id) {
    return id_generation(id & ~ID_IS_KEYED) ^ self->salt;
}

bool actor_table_init(struct actor_table *self, uint32_t place) {
    self->place = place;
    self->slots.item_size = sizeof(struct actor);
    self->spare_links.item_size = SPARE_LINK_SIZE;
    if (!slab_reach(&self->slots, 0)) return false;
    /* Otherwise the id that means none would match this slot. */
    actor_table_at(self, 0)->id = ID_IS_VACANT | UINT32_MAX;
    atomic_init(&self->fresh, 1);
    return true;
}

void actor_table_free(struct actor_table *self) {
    slab_free(&self->slots);
    slab_free(&self->spare_links);
}

uint32_t actor_table_end(const struct actor_table *self) {
    return (uint32_t)MIN(atomic_load(&self->fresh), self->slots.capacity);
}

static _Atomic uint64_t *spare_link(const struct actor_table *self, uint64_t id) {
    return slab_at(&self->spare_links, id_index(id));
}

static uint64_t take_spare(struct actor_table *self) {
    uint64_t id = atomic_load(&self->first_spare);
    while (id && !atomic_compare_exchange_weak(&self->first_spare, &id,
                                               atomic_load(spare_link(self, id)))) {
    }
    return id;
}

uint64_t actor_table_lend(struct actor_table *self) {
    uint64_t id = take_spare(self);
    if (id) {
        atomic_store(spare_link(self, id), id); /* a link to itself marks the loan */
        return id;
    }
    uint64_t index = atomic_fetch_add(&self->fresh, 1);
    return index < ID_INDEXES ? id_for(self, FIRST_GENERATION, (uint32_t)index) : 0;
}

uint64_t actor_table_claim(struct actor_table *self) {
    struct actor *vacant = self->first_vacant;
    if (vacant) {
        self->first_vacant = vacant->next;
        return flip_vacancy(vacant->id);
    }
    if (self->own_next == self->own_end) {
        uint64_t first = atomic_fetch_add(&self->fresh, OWN_RUN);
        if (first >= ID_INDEXES) return take_spare(self);
        self->own_next = (uint32_t)first;
        self->own_end = (uint32_t)MIN(first + OWN_RUN, ID_INDEXES);
    }
    if (!slab_reach(&self->slots, self->own_next)) return 0;
    return id_for(self, FIRST_GENERATION, self->own_next++);
}

struct actor *actor_table_unborn(struct actor_table *self, uint64_t id) {
    uint32_t index = id_index(id);
    if (index >= atomic_load(&self->fresh) || !slab_reach(&self->slots, index)) return NULL;
    struct actor *slot = actor_table_at(self, index);
    bool is_first = slot->id == 0 && generation_in(self, id) == FIRST_GENERATION;
    return is_first || slot->id == flip_vacancy(id & ~ID_IS_KEYED) ? slot : NULL;
}

struct actor *actor_table_on_loan(struct actor_table *self, uint64_t id) {
    struct actor *slot = actor_table_unborn(self, id);
    uint32_t index = id_index(id);
    if (!slot || id & ID_IS_KEYED) return NULL;
    if (slot->id == 0) return index >= self->own_next && index < self->own_end ? NULL : slot;
    return index < self->spare_links.capacity && atomic_load(spare_link(self, id)) == id ? slot
                                                                                         : NULL;
}

void actor_table_keep(struct actor_table *self, struct actor *slot, uint64_t id) {
    if (id_index(id) < self->spare_links.capacity) atomic_store(spare_link(self, id), 0);
    *slot = (struct actor){.id = flip_vacancy(id & ~ID_IS_KEYED)};
}

void actor_table_release(struct actor_table *self, struct actor *slot, uint64_t id, bool was_lent) {
    uint32_t generation = generation_in(self, id) + 1;
    if (generation == ID_GENERATIONS) {
        *slot = (struct actor){.id = ~(uint64_t)id_index(id)}; /* retired */
        return;
    }
    id = id_for(self, generation, id_index(id));
    *slot = (struct actor){.id = flip_vacancy(id)};

    if (was_lent && slab_reach(&self->spare_links, id_index(id))) {
        uint64_t first = atomic_load(&self->first_spare);
        do {
            atomic_store(spare_link(self, id), first);
        } while (!atomic_compare_exchange_weak(&self->first_spare, &first, id));
    } else {
        slot->next = self->first_vacant;
        self->first_vacant = slot;
    }
}

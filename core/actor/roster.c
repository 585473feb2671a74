/* Claims and releases actors' ids. */
#include "actor/roster.h"

enum { OWN_RUN = 256, FIRST_GENERATION = 1, SPARE_LINK_SIZE = 16 };

/* Turns an id into what its vacant slot holds, and back. The index changes too, so that no id,
 * whatever a client has made up, finds a slot that is not live. */
static uint64_t flip_vacancy(uint64_t id) {
    return id ^ (ID_IS_VACANT | 1);
}

bool roster_init(struct roster *self, uint32_t core) {
    self->core = core;
    self->slots.item_size = sizeof(struct actor);
    self->spare_links.item_size = SPARE_LINK_SIZE;
    if (!slab_reach(&self->slots, 0)) return false;
    /* Otherwise the id that means none would match this slot. */
    roster_at(self, 0)->id = ID_IS_VACANT | UINT32_MAX;
    atomic_init(&self->fresh, 1);
    return true;
}

void roster_free(struct roster *self) {
    slab_free(&self->slots);
    slab_free(&self->spare_links);
}

uint32_t roster_end(const struct roster *self) {
    return (uint32_t)MIN(atomic_load(&self->fresh), self->slots.capacity);
}

static _Atomic uint64_t *spare_link(const struct roster *self, uint64_t id) {
    return slab_at(&self->spare_links, address_index(id));
}

static uint64_t take_spare(struct roster *self) {
    uint64_t id = atomic_load(&self->first_spare);
    while (id && !atomic_compare_exchange_weak(&self->first_spare, &id,
                                               atomic_load(spare_link(self, id)))) {
    }
    return id;
}

uint64_t roster_lend(struct roster *self) {
    uint64_t id = take_spare(self);
    if (id) {
        atomic_store(spare_link(self, id), id); /* a link to itself marks the loan */
        return id;
    }
    uint64_t index = atomic_fetch_add(&self->fresh, 1);
    return index < ADDRESS_INDEXES ? address_id(self->core, FIRST_GENERATION, (uint32_t)index) : 0;
}

uint64_t roster_claim(struct roster *self) {
    struct actor *vacant = self->first_vacant;
    if (vacant) {
        self->first_vacant = vacant->next;
        return flip_vacancy(vacant->id);
    }
    if (self->own_next == self->own_end) {
        uint64_t first = atomic_fetch_add(&self->fresh, OWN_RUN);
        if (first >= ADDRESS_INDEXES) return take_spare(self);
        self->own_next = (uint32_t)first;
        self->own_end = (uint32_t)MIN(first + OWN_RUN, ADDRESS_INDEXES);
    }
    if (!slab_reach(&self->slots, self->own_next)) return 0;
    return address_id(self->core, FIRST_GENERATION, self->own_next++);
}

struct actor *roster_unborn(struct roster *self, uint64_t id) {
    uint32_t index = address_index(id);
    if (index >= atomic_load(&self->fresh) || !slab_reach(&self->slots, index)) return NULL;
    struct actor *slot = roster_at(self, index);
    bool is_first = slot->id == 0 && address_generation(id) == FIRST_GENERATION;
    return is_first || slot->id == flip_vacancy(id) ? slot : NULL;
}

struct actor *roster_on_loan(struct roster *self, uint64_t id) {
    struct actor *slot = roster_unborn(self, id);
    uint32_t index = address_index(id);
    if (!slot) return NULL;
    if (slot->id == 0) return index >= self->own_next && index < self->own_end ? NULL : slot;
    return index < self->spare_links.capacity && atomic_load(spare_link(self, id)) == id ? slot
                                                                                         : NULL;
}

void roster_release(struct roster *self, struct actor *slot, uint64_t id, bool was_lent) {
    uint32_t generation = address_generation(id) + 1;
    if (generation == ADDRESS_GENERATIONS) {
        *slot = (struct actor){.id = ~(uint64_t)address_index(id)}; /* retired */
        return;
    }
    id = address_id(self->core, generation, address_index(id));
    *slot = (struct actor){.id = flip_vacancy(id)};

    if (was_lent && slab_reach(&self->spare_links, address_index(id))) {
        uint64_t first = atomic_load(&self->first_spare);
        do {
            atomic_store(spare_link(self, id), first);
        } while (!atomic_compare_exchange_weak(&self->first_spare, &first, id));
    } else {
        slot->next = self->first_vacant;
        self->first_vacant = slot;
    }
}

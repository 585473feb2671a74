/* Moves envelopes through the rings between cores. */
#include "message/core_rings.h"

#include "base/pages.h"
#include "message/ring_backlog.h"

/* A core's incoming rings share about this many slots, 256 KiB. */
enum { SLOTS_PER_CORE = 4096, RING_SLOTS_MIN = 128, PREFETCH_DISTANCE = 8 };

static size_t ring_size(const struct link *link) {
    return sizeof(struct ring) + link->ring_slots * sizeof(struct envelope);
}

static struct envelope *slot_at(const struct link *link, struct ring *ring, uint64_t position) {
    return &ring->slots[position & (link->ring_slots - 1)];
}

bool core_rings_init(struct core_rings *self) {
    uint32_t cores = self->core_count;
    self->links = calloc(cores, sizeof *self->links);
    if (!self->links) return false;

    uint64_t slots = SLOTS_PER_CORE;
    while (slots > RING_SLOTS_MIN && slots * (cores - 1) > SLOTS_PER_CORE) slots /= 2;
    while (slots > (uint64_t)self->limits->crossing) slots /= 2;

    for (uint32_t core = 0; core < cores; core++) {
        if (core == self->core) continue;
        struct link *link = &self->links[core];
        link->ring_slots = slots;
        if (!(link->in = pages_map_small(ring_size(link)))) return false;
    }
    return true;
}

void core_rings_connect(struct core_rings *self, struct core_rings *other,
                        struct doorbell *its_bell) {
    self->links[other->core].out = other->links[self->core].in;
    self->links[other->core].peer = its_bell;
}

void core_rings_free(struct core_rings *self, heap *bodies) {
    if (!self->links) return;
    FOR_EACH_LINK(self) {
        for (uint64_t written = atomic_load(&link->in->written); link->read < written;
             link->read++) {
            envelope_drop_body(bodies, slot_at(link, link->in, link->read));
        }
        for (struct envelope *each = link->outbox.first; each; each = each->next)
            envelope_drop_body(bodies, each);
        map_free(&link->losses);
        munmap(link->in, ring_size(link));
    }
    free(self->links);
}

static uint64_t room_in(const struct link *link) {
    return link->ring_slots - (link->written - atomic_load(&link->out->read));
}

static void give_credit(struct core_rings *self, struct link *link) {
    if (link->credit_given == link->read) return;
    if (link->sent - link->written > (uint64_t)self->limits->crossing) return;
    link->credit_given = link->read;
    atomic_store_explicit(&link->in->credited, link->read, memory_order_relaxed);
}

static void flush(struct core_rings *self, struct link *link) {
    uint64_t room = room_in(link);
    uint64_t count = MIN(link->sent - link->written, room);
    if (count == 0) return;
    for (uint64_t i = 0; i < count; i++) {
        struct envelope *envelope = envelopes_take(&link->outbox);
        *slot_at(link, link->out, link->written++) = *envelope;
        if (UNLIKELY(envelope->kind == KIND_PUBLISH) && envelope->is_in_backlog)
            ring_backlog_remove(self, link, envelope);
        pool_give(self->envelopes, envelope);
    }
    self->outgoing -= count;
    atomic_store(&link->out->written, link->written);
    doorbell_ring(link->peer);
    give_credit(self, link);
}

void core_rings_flush(struct core_rings *self) {
    if (self->outgoing == 0) return;
    FOR_EACH_LINK(self) {
        if (link->outbox.first && !link->is_stalled) flush(self, link);
    }
}

void core_rings_look(struct core_rings *self) {
    FOR_EACH_LINK(self)
    link->arrived = atomic_load_explicit(&link->in->written, memory_order_acquire);
}

/* With no envelope to copy it into, the next waits in the ring until mailboxes have drained. */
struct envelope *link_take(struct core_rings *self, struct link *link) {
    struct envelope *envelope = link->read < link->arrived ? pool_take(self->envelopes) : NULL;
    if (UNLIKELY(!envelope)) return NULL;
    if (link->read + PREFETCH_DISTANCE < link->arrived)
        __builtin_prefetch(slot_at(link, link->in, link->read + PREFETCH_DISTANCE));
    *envelope = *slot_at(link, link->in, link->read++);
    return envelope;
}

void link_finish_taking(struct core_rings *self, struct link *link) {
    give_credit(self, link);
    atomic_store(&link->in->read, link->read);
    if (atomic_load(&link->in->writer_wants_room)) {
        atomic_store(&link->in->writer_wants_room, false);
        doorbell_ring(link->peer);
    }
}

bool core_rings_have_work(struct core_rings *self) {
    FOR_EACH_LINK(self) {
        if (atomic_load(&link->in->written) != link->read) return true;
        if (!link->outbox.first || link->is_stalled) continue;
        atomic_store(&link->out->writer_wants_room, true);
        if (room_in(link) > 0) return true;
    }
    return false;
}

bool core_rings_are_drained(const struct core_rings *self) {
    FOR_EACH_LINK(self) {
        if (atomic_load(&link->in->written) != atomic_load(&link->in->read)) return false;
    }
    return true;
}

void core_rings_validate(const struct core_rings *self) {
    uint64_t outgoing = 0;
    for (uint32_t core = 0; core < self->core_count; core++) {
        const struct link *link = &self->links[core];
        CHECK(envelopes_length(link->outbox) == link->sent - link->written);
        CHECK(link->credited <= link->written && link->credit_given <= link->read);
        outgoing += link->sent - link->written;
    }
    CHECK(outgoing == self->outgoing);
}

/* Moves envelopes through the rings between cores. */
#include "message/core_rings.h"

#include <sys/mman.h>

#include "event/backlog.h"
#include "scheduler/delivery.h"

/* A core's incoming rings share about this many slots, 256 KiB. */
enum { SLOTS_PER_CORE = 4096, RING_SLOTS_MIN = 128, PREFETCH_DISTANCE = 8 };

/* Declares `link`, for each of the other cores. */
#define FOR_EACH_LINK(shard)                                                                      \
    for (struct link *link = (shard)->links; link < (shard)->links + (shard)->shared->core_count; \
         link++)                                                                                  \
        if (link->in)

static size_t ring_size(const struct link *link) {
    return sizeof(struct ring) + link->ring_slots * sizeof(struct envelope);
}

static struct envelope *slot_at(const struct link *link, struct ring *ring, uint64_t position) {
    return &ring->slots[position & (link->ring_slots - 1)];
}

static struct shard *peer_of(const struct shard *shard, const struct link *link) {
    return shard->shared->shards[link - shard->links];
}

bool core_rings_init(struct shard *shard) {
    uint32_t cores = shard->shared->core_count;
    shard->links = calloc(cores, sizeof *shard->links);
    if (!shard->links) return false;

    uint64_t slots = SLOTS_PER_CORE;
    while (slots > RING_SLOTS_MIN && slots * (cores - 1) > SLOTS_PER_CORE) slots /= 2;
    while (slots > (uint64_t)shard_limits(shard)->crossing) slots /= 2;

    for (uint32_t core = 0; core < cores; core++) {
        if (core == shard->core) continue;
        struct link *link = &shard->links[core];
        link->ring_slots = slots;
        void *ring =
            mmap(NULL, ring_size(link), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (ring == MAP_FAILED) return false;
        link->in = ring;
    }
    return true;
}

void core_rings_connect(struct runtime_shared *shared) {
    for (uint32_t core = 0; core < shared->core_count; core++) {
        struct shard *shard = shared->shards[core];
        FOR_EACH_LINK(shard) link->out = peer_of(shard, link)->links[core].in;
    }
}

void core_rings_free(struct shard *shard) {
    if (!shard->links) return;
    FOR_EACH_LINK(shard) {
        for (uint64_t written = atomic_load(&link->in->written); link->read < written;
             link->read++) {
            envelope_drop_body(shard, slot_at(link, link->in, link->read));
        }
        while (link->outbox.first) envelope_free(shard, envelopes_take(&link->outbox));
        map_free(&link->losses);
        munmap(link->in, ring_size(link));
    }
    free(shard->links);
}

static uint64_t room_in(const struct link *link) {
    return link->ring_slots - (link->written - atomic_load(&link->out->read));
}

static void give_credit(struct shard *shard, struct link *link) {
    if (link->credit_given == link->read) return;
    if (link->sent - link->written > (uint64_t)shard_limits(shard)->crossing) return;
    link->credit_given = link->read;
    atomic_store_explicit(&link->in->credited, link->read, memory_order_relaxed);
}

static void flush(struct shard *shard, struct link *link) {
    uint64_t room = room_in(link);
    uint64_t count = MIN(link->sent - link->written, room);
    if (count == 0) return;
    for (uint64_t i = 0; i < count; i++) {
        struct envelope *envelope = envelopes_take(&link->outbox);
        *slot_at(link, link->out, link->written++) = *envelope;
        if (UNLIKELY(envelope->kind == KIND_PUBLISH) && envelope->is_in_backlog)
            backlog_sent(shard, link, envelope);
        pool_give(&shard->envelopes, envelope);
    }
    shard->outgoing -= count;
    atomic_store(&link->out->written, link->written);
    shard_wake(peer_of(shard, link));
    give_credit(shard, link);
}

void core_rings_flush(struct shard *shard) {
    if (shard->outgoing == 0) return;
    FOR_EACH_LINK(shard) {
        if (link->outbox.first && !link->is_stalled) flush(shard, link);
    }
}

static size_t receive(struct shard *shard, struct link *link) {
    struct ring *ring = link->in;
    uint64_t written = atomic_load_explicit(&ring->written, memory_order_acquire);
    uint64_t first = link->read;
    if (UNLIKELY(catalog_switch_has_news(shard)))
        catalog_switch_follow(shard); /* as the sender may have */
    for (; link->read < written; link->read++) {
        struct envelope *envelope = pool_take(&shard->envelopes);
        if (UNLIKELY(!envelope)) break; /* it waits in the ring until mailboxes have drained */
        if (link->read + PREFETCH_DISTANCE < written) {
            __builtin_prefetch(slot_at(link, ring, link->read + PREFETCH_DISTANCE));
        }
        *envelope = *slot_at(link, ring, link->read);
        deliver_or_return(shard, envelope);
    }
    if (link->read == first) return 0;

    give_credit(shard, link);
    atomic_store(&ring->read, link->read);
    if (atomic_load(&ring->writer_wants_room)) {
        atomic_store(&ring->writer_wants_room, false);
        shard_wake(peer_of(shard, link));
    }
    return link->read - first;
}

size_t core_rings_receive(struct shard *shard) {
    size_t count = 0;
    FOR_EACH_LINK(shard) count += receive(shard, link);
    counter_add(&shard->metrics.crossings, count);
    return count;
}

bool core_rings_have_work(struct shard *shard) {
    FOR_EACH_LINK(shard) {
        if (atomic_load(&link->in->written) != link->read) return true;
        if (!link->outbox.first || link->is_stalled) continue;
        atomic_store(&link->out->writer_wants_room, true);
        if (room_in(link) > 0) return true;
    }
    return false;
}

bool core_rings_are_drained(const struct shard *shard) {
    FOR_EACH_LINK(shard) {
        if (atomic_load(&link->in->written) != atomic_load(&link->in->read)) return false;
    }
    return true;
}

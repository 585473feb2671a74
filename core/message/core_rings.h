/* How envelopes cross between cores: an outbox for each destination, copied in batches into a ring
 * that only those two cores use.
 *
 * Answers and notices can't be refused, so the bound is on what causes them. A core may have only
 * `crossing` envelopes uncredited at another, and that one gives no credit while its own outbox in
 * the other direction is over the limit. It goes on reading meanwhile, so neither can deadlock. */
#pragma once

#include "scheduler/shard.h"

struct ring {
    alignas(CACHE_LINE) _Atomic uint64_t written;
    _Atomic bool writer_wants_room;
    alignas(CACHE_LINE) _Atomic uint64_t read;
    _Atomic uint64_t credited;
    alignas(2 * CACHE_LINE) struct envelope slots[];
};

/* One core's end of its link with another. */
struct link {
    struct envelope_list outbox;
    uint64_t sent;     /* ever put in the outbox */
    uint64_t written;  /* of those, moved on to the ring */
    uint64_t credited; /* as last seen */
    uint64_t read;
    uint64_t credit_given;
    uint64_t ring_slots; /* a power of two */
    bool is_stalled;     /* a simulation holds back its outbox */
    /* See backlog.h. */
    uint64_t event_bytes;
    map losses; /* how many events of each topic */
    bool has_lost_track;
    struct ring *out;
    struct ring *in; /* this end owns it */
};

bool core_rings_init(struct shard *shard);
void core_rings_free(struct shard *shard);

/* Joins the ends, once every shard exists. */
void core_rings_connect(struct runtime_shared *shared);

static inline bool link_is_crowded(const struct shard *shard, struct link *link) {
    uint64_t limit = (uint64_t)shard_limits(shard)->crossing;
    if (LIKELY(link->sent - link->credited < limit)) return false;
    link->credited = atomic_load_explicit(&link->out->credited, memory_order_relaxed);
    return link->sent - link->credited >= limit;
}

/* Whether the `crossing` limit is hit, which is then counted. */
static inline bool link_is_full(struct shard *shard, uint32_t core) {
    if (LIKELY(!link_is_crowded(shard, &shard->links[core]))) return false;
    counter_add(&shard->metrics.limit_crossing, 1);
    return true;
}

static inline void link_send(struct shard *shard, uint32_t core, struct envelope *envelope) {
    struct link *link = &shard->links[core];
    envelopes_append(&link->outbox, envelope);
    link->sent++;
    shard->outgoing++;
}

/* Moves what fits from the outboxes to the rings, and wakes the cores that sleep. */
void core_rings_flush(struct shard *shard);

/* Delivers up to a ring's worth from each core. Returns how many. */
size_t core_rings_receive(struct shard *shard);

/* Whether either of those would make progress. If not, the core is woken when it would. */
bool core_rings_have_work(struct shard *shard);

/* Whether every ring into this shard is empty. Any thread. */
bool core_rings_are_drained(const struct shard *shard);

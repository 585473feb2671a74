/* A core's links with the others, and putting an envelope in one's outbox. */
#pragma once

#include <tickyard/runtime.h>

#include "base/map.h"
#include "base/metrics.h"
#include "base/pool.h"
#include "message/envelope.h"
#include "reactor/doorbell.h"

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
    uint64_t arrived;  /* in the other direction, as last seen */
    uint64_t read;
    uint64_t credit_given;
    uint64_t ring_slots; /* a power of two */
    bool is_stalled;     /* a simulation holds back its outbox */
    /* See ring_backlog.h. */
    uint64_t event_bytes;
    map losses; /* how many events of each topic */
    bool has_lost_track;
    struct doorbell *peer;
    struct ring *out;
    struct ring *in; /* this end owns it */
};

struct core_rings {
    struct link *links; /* to each core */
    uint64_t outgoing;  /* envelopes in their outboxes */
    uint32_t core;
    uint32_t core_count;
    const tyd_limits *limits;
    pool *envelopes;
    metrics *metrics;
    uint32_t node;
};

static inline bool link_is_crowded(const struct core_rings *rings, struct link *link) {
    uint64_t limit = (uint64_t)rings->limits->crossing;
    if (LIKELY(link->sent - link->credited < limit)) return false;
    link->credited = atomic_load_explicit(&link->out->credited, memory_order_relaxed);
    return link->sent - link->credited >= limit;
}

/* Whether the `crossing` limit is hit, which is then counted. */
static inline bool link_is_full(struct core_rings *rings, uint32_t core) {
    if (LIKELY(!link_is_crowded(rings, &rings->links[core]))) return false;
    counter_add(&rings->metrics->limit_crossing, 1);
    return true;
}

static inline void link_send(struct core_rings *rings, uint32_t core, struct envelope *envelope) {
    struct link *link = &rings->links[core];
    envelopes_append(&link->outbox, envelope);
    link->sent++;
    rings->outgoing++;
}

/* What a node keeps of its cluster. Locks are taken in this order: `receiving`, a table of names or
 * `announcing`, a peer's, and then an inbox's or any other. */
#pragma once

#include "base/clock.h"
#include "cluster/carrier.h"
#include "cluster/parcel.h"
#include "event/fanout.h"
#include "net/transport/admission.h"
#include "persist/state.h"
#include "store/leases.h"

_Static_assert(KEY_BUCKETS == TYD_BUCKETS && NODES == TYD_NODES_MAX + 1, "the header is right");

/* A link is a stream of bytes each way, whose places are numbered from 0. See stream.h. */
struct stream {
    buffer unconfirmed; /* whole parcels */
    uint64_t first;     /* the place of the first of them */
    uint64_t confirmed;
    uint64_t sent;
    uint32_t resends; /* with no progress */
    tyd_time progress_at;
    tyd_time resend_at;
    uint64_t mark; /* the end as it was at `marked_at` */
    tyd_time marked_at;
    uint64_t bytes_resent;

    uint64_t received;
    uint64_t acknowledged;
    tyd_time acknowledge_at;
    uint64_t gap_at; /* 1 more than the place of the latest gap */
    bool has_new_gap;
    bool is_logged_as_down;
};

struct id_stock {
    uint64_t *ids;
    size_t count;
};

/* Another node. It lasts as long as the cluster, and serves the next run that has its number. */
struct peer {
    uint32_t node;
    _Atomic uint64_t run; /* 0 once it has gone */
    _Atomic bool has_greeted;
    _Atomic bool is_unreachable;
    _Atomic bool is_losing_events;
    _Atomic uint64_t backlog;
    _Atomic tyd_time confirmed_until; /* it has all that was put on its link before */
    _Atomic uint32_t core_count;
    buffer unsorted; /* the start of a parcel, under `receiving` */

    pthread_mutex_t lock; /* for the rest */
    heap memory;
    struct stream stream;
    bool is_sending;   /* its errand is, outside the lock */
    registry receipts; /* see receipts.h */
    map by_request;
    map lent_ids; /* see spawn_ids.h */
    struct id_stock stocks[TYD_CORES_MAX];
    map lost_events; /* how many of each topic */
};

/* Parcels for one core. */
struct inbox {
    alignas(CACHE_LINE) pthread_mutex_t lock;
    heap memory;
    buffer parcels;
    _Atomic uint64_t bytes;
};

/* Work that has a thread to itself, or in a simulation, a place among the events. */
struct errand {
    struct cluster *cluster;
    tyd_time (*serve)(struct cluster *cluster); /* returns when it is next due */
    _Atomic bool is_roused;
    sem_t bell;
    pthread_t thread;
    bool is_running;
    _Atomic bool may_end;
};

/* A name that one of this node's types that roam has, or has had. */
struct service {
    const char *name;
    uint64_t id;
    _Atomic uint16_t bucket; /* NO_BUCKET until the view has the name */
    _Atomic bool is_wanted;  /* its core could run it */
};

/* What the layers above do for a node. */
struct surroundings {
    struct leases *(*open_leases)(struct cluster *cluster, tyd_error *error);
    struct carrier *(*open_carrier)(struct cluster *cluster, tyd_error *error);
    /* Gives the CPU time that the cores have used, and fills in the builds. */
    tyd_duration (*measure)(struct cluster *cluster, tyd_node_report *report);
    void *context;
};

/* A node's latest lease. */
struct standing {
    uint64_t run;
    tyd_duration age;
    tyd_time read_at;
    tyd_node_report report;
    uint32_t placed; /* spawns by load, from here, since that report */
};

/* Another node's question. See inquiries.h. */
struct inquiry {
    struct peer *peer;
    uint64_t run;
    uint64_t token;
    owned_bytes question;
};

struct inquiries {
    pthread_mutex_t lock;
    list awaited; /* this node's own */
    uint64_t last_token;

    bool is_open;
    owned_bytes (*answer)(void *context, tyd_bytes question);
    void *context;
    size_t thread_count;
    pthread_t threads[4];
    sem_t bell;
    size_t count;
    struct inquiry queue[16]; /* more are refused */
};

enum { AUDIENCE_WORDS = TOPIC_HASHES / 64 };

struct cluster {
    struct runtime_shared *shared;
    struct store *store;
    struct admission *admission;
    struct surroundings surroundings;
    carrier_def way;
    char *settings[5]; /* that it points to */
    char advertised[sizeof((tyd_node_report){0}).address];
    uint64_t run;
    _Atomic size_t service_count;
    struct service services[SERVICES_MAX];
    struct errand membership, sending;

    _Atomic bool is_started; /* it has its carrier, and so has peers */
    _Atomic uint32_t cores_serving;
    _Atomic bool is_expelled;
    _Atomic tyd_time valid_until; /* its lease */
    _Atomic uint64_t version;     /* of `view` */
    _Atomic bool has_old_view;
    _Atomic bool is_draining;
    _Atomic bool wants_new_era;
    _Atomic uint64_t closed[BUCKETS]; /* the epoch that a core has ended, or 0 */

    /* The membership's own. */
    struct leases *leases;
    struct view draft;
    uint64_t stored_version;    /* the greatest that any node had committed, as of the view */
    uint64_t standings_version; /* of the view, when they were read */
    bool has_lease[NODES];
    bool owes_new_era;
    tyd_time renew_at;
    tyd_time connected_since; /* or TYD_FOREVER */
    tyd_time measured_at;
    tyd_duration busy_time;
    tyd_time sweep_at;
    bool is_resigning;
    bool was_suspended; /* as the log has it, and the next too */
    bool lacked_nats;
    random_source random;

    pthread_mutex_t lock; /* for these. The membership alone changes the first two */
    struct view view;
    tyd_node_report own;
    struct standing standings[NODES];
    tyd_error fault;

    /* The sending's own. */
    struct carrier *carrier;
    char *packet;
    tyd_time probe_at;
    tyd_time served_at;
    _Atomic bool is_dozing;
    _Atomic tyd_time probed_at; /* when its own packet last came back */
    _Atomic tyd_time linked_since;

    pthread_mutex_t receiving;
    heap receiving_memory;
    _Atomic(struct peer *) peers[NODES];
    _Atomic uint32_t highest_peer;
    struct inbox *inboxes;

    /* See audiences.h. */
    pthread_mutex_t announcing;
    _Atomic uint64_t announced[AUDIENCE_WORDS];
    _Atomic uint64_t announced_events[OPCODES / 64];
    _Atomic uint64_t (*listeners)[NODES / 64]; /* by a topic's hash */
    _Atomic uint32_t *joined_at;               /* the same, in seconds */

    /* See aliases.h. */
    pthread_mutex_t aliasing;
    struct alias *aliases;
    uint64_t aliases_made;
    map by_alias;

    struct inquiries inquiries;
};

typedef enum {
    BUCKET_UNPLACED, /* its `epoch` is over, and the core knows of no later owner */
    BUCKET_AWAY,
    BUCKET_FLUSHING, /* its former owner may yet send some back */
    BUCKET_SERVED,
    BUCKET_CLOSING, /* its actors are stopping, and no more start */
    BUCKET_CLOSED,  /* the view is about to give it away */
} bucket_state;

/* Where a core sends what is for some keys. See buckets.h. */
struct bucket {
    bucket_state state;
    uint16_t node;
    bool is_used;        /* something has been sent to that node */
    uint32_t generation; /* of the type that it has started a service of */
    uint64_t epoch;
    buffer returned; /* by that node, and so older than what waits */
    buffer waiting;
    tyd_time waiting_since;
    tyd_time closing_since; /* or closed */
    tyd_time let_in_at;
    list in_waiting;
    list in_closing;
};

/* See recovery.c. */
struct mail_scan {
    tyd_time at;
    bool is_on_first_page;
    buffer due;        /* entries of the later pages */
    size_t due_before; /* their size in the pass before */
};

/* One core's side of the cluster. */
struct border {
    struct cluster *cluster;
    struct inbox *inbox;
    buffer arrived; /* taken from that */
    buffer outboxes[NODES];
    uint16_t filled[NODES]; /* the nodes whose outbox has anything */
    uint32_t filled_count;

    struct view view;
    uint32_t generation; /* of the catalog that it has followed */
    list waiting;        /* buckets with parcels, the earliest first */
    list to_close;
    list closing;
    list closed; /* whose actors' last messages are on their way */
    bool is_letting_in;
    tyd_time closing_at;
    struct mail_scan scan;
    tyd_time members_at;

    /* See moves.h. */
    uint32_t next_client;
    tyd_time clients_at;
    tyd_time holds_at;
    bool is_holding; /* in this pass over them, as is the next */
    bool is_moving;
    uint64_t movable_seen;
    _Atomic uint64_t movable; /* clients, as of the last whole pass */

    struct tenure tenure;
    struct bucket buckets[BUCKETS];
};

static inline tyd_time cluster_now(const struct cluster *self) {
    const tyd_time *virtual_now = self->shared->log.virtual_now;
    return virtual_now ? *virtual_now : clock_monotonic();
}

static inline tyd_duration cluster_lease(const struct cluster *self) {
    return self->shared->limits.lease;
}

/* Between two renewals of the lease. */
static inline tyd_duration cluster_period(const struct cluster *self) {
    return cluster_lease(self) / 12;
}

/* For a renewal that began then. The database began to count later, and its clock may run faster.
 */
static inline tyd_time cluster_serves_until(const struct cluster *self, tyd_time began) {
    return began + cluster_lease(self) / 6 * 5;
}

static inline void errand_rouse(struct errand *self) {
    if (!atomic_load(&self->is_roused) && !atomic_exchange(&self->is_roused, true))
        sem_post(&self->bell);
}

/* NULL unless that node is another member. */
static inline struct peer *cluster_peer(const struct cluster *self, uint32_t node) {
    struct peer *peer = atomic_load(&self->peers[node]);
    return peer && atomic_load(&peer->run) ? peer : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_PEER(each, cluster)                                                     \
    for (uint32_t each##_node = 1; each##_node <= atomic_load(&(cluster)->highest_peer); \
         each##_node++)                                                                  \
        for (struct peer *each = cluster_peer(cluster, each##_node); each; each = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Each is NULL if this node has no such service. */
static inline const struct service *service_of_bucket(const struct cluster *self, uint32_t bucket) {
    for (size_t i = 0; i < self->service_count; i++) {
        if (self->services[i].bucket == bucket) return &self->services[i];
    }
    return NULL;
}

static inline struct service *service_of_name(struct cluster *self, const char *name) {
    for (size_t i = 0; i < self->service_count; i++) {
        if (strcmp(self->services[i].name, name) == 0) return &self->services[i];
    }
    return NULL;
}

static inline const struct service *service_of_id(const struct cluster *self, uint64_t id) {
    for (size_t i = 0; i < self->service_count; i++) {
        if (self->services[i].id == id) return &self->services[i];
    }
    return NULL;
}

static inline uint32_t bucket_core(const struct cluster *self, uint32_t bucket) {
    if (bucket < KEY_BUCKETS) return bucket % self->shared->core_count;
    const struct service *service = service_of_bucket(self, bucket);
    return service ? id_core(service->id) : 0;
}

/* Has mail that may be lost be looked for in the store, and far members be able to give up. */
static inline void cluster_want_new_era(struct cluster *self) {
    atomic_store(&self->wants_new_era, true);
}

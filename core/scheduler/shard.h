/* A shard is one core's actors, with everything that they use. Only that core's thread touches it,
 * apart from the fields under "shared". */
#pragma once

#include <tickyard/runtime.h>

#include "base/heap.h"
#include "base/histogram.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/pool.h"
#include "base/random.h"
#include "calendar/tz_database.h"
#include "job/workers.h"
#include "message/shared_body.h"
#include "message/subscriber_table.h"
#include "reactor/reactor.h"
#include "reload/catalog_switch.h"
#include "scheduler/activity.h"
#include "scheduler/actor_table.h"
#include "scheduler/dispatch_cache.h"
#include "scheduler/drain_desk.h"
#include "scheduler/fibers.h"
#include "scheduler/profile.h"
#include "scheduler/shared_data.h"
#include "scheduler/states.h"
#include "timer/labels.h"
#include "wheel/timers.h"

struct record;

/* What the store does for a persistent actor. */
struct persistence {
    tyd_status (*load)(tyd_ctx *ctx); /* on a fiber, before its start hooks */
    void (*settle)(struct shard *shard, struct record *record); /* it has given its stack back */
    void (*renew)(struct shard *shard, struct record *record);  /* a reload has switched it */
    tyd_bytes (*key_of)(const struct record *record);
    void (*let_go)(struct shard *shard, struct actor *actor); /* after its stop hooks */
};

/* What all of a runtime's shards have in common. */
struct runtime_shared {
    uint32_t core_count;
    _Atomic bool has_exceptions; /* some build has been C++ */
    tyd_limits limits;
    struct shard *shards[TYD_CORES_MAX];
    struct names names;
    struct names persistent_names;
    logger log;
    struct workers workers;
    struct workers store_queue;
    const struct persistence *persistence;
    struct drain_desk drains;
    _Atomic uint32_t *topic_counts;                   /* see fanout.h */
    _Atomic uint32_t subscriptions_by_event[OPCODES]; /* over all cores */
    struct shared_version first_version;
    tz_database zones;
    struct catalog_switch catalog_switch;
    struct catalog first_catalog; /* once there is a later one, only its names are left */
};

/* Takes an envelope for a client, unless it returns an error. */
typedef tyd_status client_door(void *context, struct envelope *envelope);

/* The lines of one kind that have been logged in the present second. */
typedef struct {
    tyd_time since;
    uint32_t lines;
} log_ration;

struct shard {
    uint32_t core;
    struct actor *first_ready;
    struct actor *last_ready;
    struct handler *handlers; /* a copy of the catalog's, with room for what reloads add */
    pool envelopes;
    struct tyd_ctx ctx;
    uint32_t clock_stride;   /* messages between readings of the clock */
    uint32_t timers_waiting; /* roughly, in the mailboxes of actors that are ready */
    bool is_behind;          /* the last step left actors ready */
    bool is_stopping;        /* shutdown has begun to stop actors */
    bool refuses_spawns;     /* even those of persistent actors, and for them */
    uint8_t silent_ranks;    /* how many stop_ranks get no more firings of their timers */
    struct dispatch_entry dispatch_cache[DISPATCH_CACHE_SIZE];

    struct runtime_shared *shared;
    struct catalog *catalog;
    struct reactor *reactor;
    struct link *links; /* to each core */
    uint64_t outgoing;  /* envelopes in their outboxes */
    uint64_t parked_posts;
    client_door *to_client;
    void *to_client_context;
    struct records *records;
    void **module_states;
    struct shared_version *last_version; /* that it has followed */
    struct shared_view *versions;        /* for each module */
    struct {
        tyd_report_fn *report;
        void *context;
    } preparation; /* while that is under way */
    random_source random;
    log_ration warnings;
    log_ration refusals; /* of connections, apart so that a flood of them hides nothing else */
    heap heap;
    struct states states;
    registry extras;
    registry kept;
    map watches;          /* from a watch's token to its place in `kept` */
    registry forwardings; /* see heirs.h */
    map forwardings_by_id;
    struct fibers fibers;
    struct subscriber_table subscribers;
    struct {
        struct envelope_list waiting; /* each KIND_DRAIN for an actor here */
        uint64_t news_seen;
        bool has_slots; /* an outside thread waits for an actor here */
    } drains;
    struct {
        const struct actor_type *type;
        tyd_status status;
    } failed_service; /* the first whose `on_start` has */
    struct {
        tyd_time ended_at;
        tyd_time made_up_at;
    } stall; /* the latest that made deadlines late */
    list calendar_timers;
    tyd_duration wall_offset; /* the wall clock less tyd_now, kept up while there are any */

    /* Shared. */
    alignas(CACHE_LINE) metrics metrics;
    struct activity activity;
    counter *metric_cells; /* of modules' own metrics */
    counter last_crowded;  /* the latest actor whose mailbox had no room */
    _Atomic(const struct actor_type *) last_crowded_type;
    counter versions_followed;
    alignas(CACHE_LINE) _Atomic bool is_asleep;
    alignas(CACHE_LINE) _Atomic uint32_t posting; /* threads inside tyd_post */
    struct {
        job_stack returned;
        list waiting[POOLS]; /* past the limit */
        list begun;          /* all the others */
        uint64_t offloaded;  /* at a pool, for a reply or for the runtime */
        uint64_t own;        /* of those, the runtime's */
    } jobs;
    struct labels labels;
    struct profile profile;
    histogram timer_lateness;
    queue posts;
    struct actor_table actors;

    timers timers;
};

/* NULL if memory runs out. */
struct shard *shard_create(struct runtime_shared *shared, uint32_t core, uint64_t seed,
                           tyd_time now);

/* Once the catalog is complete. False if memory runs out. */
bool shard_take_catalog(struct shard *shard);

/* Frees what is left without running any hook. Every core has stopped. */
void shard_destroy(struct shard *shard);

static inline const tyd_limits *shard_limits(const struct shard *shard) {
    return &shard->shared->limits;
}

/* The live actor with an id of this core, or NULL. */
static inline struct actor *actor_find(const struct shard *shard, uint64_t id) {
    return actor_table_find(&shard->actors, id);
}

static inline struct actor *actor_at(const struct shard *shard, uint32_t index) {
    return actor_table_at(&shard->actors, index);
}

static inline tyd_time shard_now(const struct shard *shard) {
    return shard->timers.wheel.now;
}

static inline void shard_read_clock(struct shard *shard) {
    wheel_set_time(&shard->timers.wheel, shard->reactor->ops->now(shard->reactor));
}

/* Any thread, after giving the shard work with a sequentially consistent write. */
static inline void shard_wake(struct shard *shard) {
    if (atomic_load(&shard->is_asleep) && atomic_exchange(&shard->is_asleep, false)) {
        shard->reactor->ops->wake(shard->reactor);
    }
}

static inline bool shared_data_has_news(const struct shard *shard) {
    return atomic_load(&shard->last_version->next) != NULL;
}

static inline bool catalog_switch_has_news(const struct shard *shard) {
    return atomic_load(&shard->shared->catalog_switch.latest) != shard->catalog;
}

/* Whether a reload has left the actor behind. It then holds its catalog. */
static inline bool actor_is_outdated(const struct shard *shard, const struct actor *actor) {
    return actor->type->catalog != shard->catalog;
}

/* The catalog that the running code is from. */
static inline const struct catalog *context_catalog(const tyd_ctx *ctx) {
    return ctx->actor ? ctx->actor->type->catalog : ctx->shard->catalog;
}

/* Whether the ration has room for one more line. If not, that counts as dropped. */
bool shard_may_log(struct shard *shard, log_ration *ration);

/* Logs something that may happen for every message, at a bounded rate. `module` may be NULL. */
void shard_warn(struct shard *shard, const struct module *module, const char *format, ...)
    TYD_PRINTF(3, 4);

void shard_log(struct shard *shard, tyd_log_level level, const struct module *module,
               const char *format, ...) TYD_PRINTF(4, 5);

void shard_log_list(struct shard *shard, tyd_log_level level, log_source source, const char *format,
                    va_list arguments) TYD_PRINTF(4, 0);

/* Notes that a hook is about to run, or a handler to go on. */
static ALWAYS_INLINE void context_enter(tyd_ctx *ctx, struct handler *handler) {
    ctx->handler = handler;
    activity_record(&ctx->shard->activity, ctx->self, handler);
}

/* Marks an envelope as the running code's. It may be NULL. */
static inline struct envelope *context_sign(const tyd_ctx *ctx, struct envelope *envelope) {
    if (!envelope) return NULL;
    envelope->from = ctx->self;
    envelope->is_patient = ctx->shard->is_stopping;
    return envelope;
}

/* Keeps what one module has done in the running actor apart from what others have. */
static inline uint32_t context_scope(const tyd_ctx *ctx) {
    return (uint32_t)ctx->handler->part << ID_INDEX_BITS | id_index(ctx->self);
}

/* NULL, with a warning, if no module exports it. */
const struct work *context_find_work(tyd_ctx *ctx, const char *name);

/* Whether a gauge is at its limit, which is then counted. */
static inline bool limit_is_hit(const counter *gauge, int64_t limit, counter *hits) {
    if (LIKELY(counter_get(gauge) < (uint64_t)limit)) return false;
    counter_add(hits, 1);
    return true;
}

static inline bool body_is_valid(tyd_bytes body) {
    return body.size <= TYD_BODY_MAX && (body.data || body.size == 0);
}

/* An envelope with no body and nothing else set, or NULL if memory runs out. */
static inline struct envelope *envelope_new(struct shard *shard, envelope_kind kind, uint64_t to) {
    struct envelope *envelope = pool_take(&shard->envelopes);
    if (envelope) *envelope = (struct envelope){.kind = (uint8_t)kind, .to = to};
    return envelope;
}

/* Gives an envelope without a body room for one. NULL if memory runs out. */
static inline char *envelope_make_body(struct shard *shard, struct envelope *envelope,
                                       size_t size) {
    if (size <= INLINE_BODY_MAX) {
        envelope->size = (uint8_t)size;
        return envelope->body.inside;
    }
    void *data = heap_take(&shard->heap, size);
    if (!data) return NULL;
    envelope->size = BODY_IS_OUTSIDE;
    envelope->body.outside.data = data;
    envelope->body.outside.size = size;
    return data;
}

static inline bool envelope_set_body(struct shard *shard, struct envelope *envelope,
                                     tyd_bytes body) {
    if (body.size <= INLINE_BODY_MAX) {
        envelope_fill_inside(envelope, body);
        return true;
    }
    char *room = envelope_make_body(shard, envelope, body.size);
    if (room) memcpy(room, body.data, body.size);
    return room != NULL;
}

static inline void envelope_drop_body(struct shard *shard, struct envelope *envelope) {
    if (UNLIKELY(envelope->size > INLINE_BODY_MAX)) {
        if (envelope->size == BODY_IS_SHARED) {
            body_share_release(envelope->body.outside.share);
        } else {
            heap_give(&shard->heap, envelope->body.outside.data, envelope->body.outside.size);
        }
    }
    envelope->size = 0;
}

static inline void envelope_free(struct shard *shard, struct envelope *envelope) {
    envelope_drop_body(shard, envelope);
    pool_give(&shard->envelopes, envelope);
}

/* An envelope with a copy of `body`, or NULL if memory runs out. */
static inline struct envelope *envelope_with(struct shard *shard, envelope_kind kind, uint64_t to,
                                             uint16_t opcode, tyd_bytes body) {
    struct envelope *envelope = envelope_new(shard, kind, to);
    if (!envelope) return NULL;
    envelope->opcode = opcode;
    if (envelope_set_body(shard, envelope, body)) return envelope;
    envelope_free(shard, envelope);
    return NULL;
}

/* The actor's extras: NULL if it has none yet, and for the second, if memory runs out. */
static inline struct actor_extras *actor_extras(const struct shard *shard,
                                                const struct actor *actor) {
    return actor->extras ? registry_at(&shard->extras, actor->extras) : NULL;
}

struct actor_extras *actor_need_extras(struct shard *shard, struct actor *actor);

static inline struct names *names_of(struct shard *shard, const struct actor_type *type) {
    return type->def.is_persistent ? &shard->shared->persistent_names : &shard->shared->names;
}

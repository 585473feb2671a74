/* A shard is one core's scheduler: its actors, their mail, and what any subsystem needs to reach
 * them. Only that core's thread touches it, apart from the fields under "shared". */
#pragma once

#include <tickyard/runtime.h>

#include "base/coroutine.h"
#include "base/log.h"
#include "base/random.h"
#include "base/reload_notes.h"
#include "base/scratch.h"
#include "message/link.h"
#include "scheduler/activity.h"
#include "scheduler/actor_table.h"
#include "scheduler/dispatch_cache.h"
#include "scheduler/phase.h"
#include "scheduler/shared_version.h"
#include "scheduler/state_allocator.h"
#include "wheel/wheel.h"

/* What all of a runtime's shards have in common. */
struct runtime_shared {
    uint32_t core_count;
    uint32_t node;
    struct cluster *cluster;       /* NULL unless it is a node */
    tyd_duration clock_offset;     /* for game code, so that all nodes have one clock */
    _Atomic bool has_exceptions;   /* some build has been C++ */
    _Atomic bool is_shutting_down; /* for workers */
    bool leaves_signals;
    tyd_limits limits;
    struct shard *shards[TYD_CORES_MAX];
    struct names names;
    logger log;
    struct reload_notes reloads;
    struct shared_version first_version;
    struct catalog first_catalog; /* for the start alone: a reload leaves it behind */
};

typedef enum {
    WAIT_NONE,
    WAIT_FOR_ACTOR,
    WAIT_FOR_MEMBER, /* of a transaction. No stop cancels it */
    WAIT_FOR_JOB,
    WAIT_FOR_SAVE, /* nor this */
    WAIT_FOR_TIME,
    WAIT_FOR_ALL
} wait_kind;

/* Something that an actor sends, and awaits the answer to. */
struct exchange {
    envelope_kind kind;
    uint16_t opcode;
    uint64_t to;
    tyd_bytes body;
    tyd_duration timeout;
    tyd_bytes *reply; /* or NULL */
};

struct tyd_store_def;

/* The scheduler's only way to the subsystems that are built on it. runtime/wiring.c fills it in. */
struct wiring {
    struct {
        /* A kind that goes in no mailbox has one of these. Unless it fails, it takes it. */
        tyd_status (*to_actor)(struct shard *shard, struct actor *actor, struct envelope *envelope);
        tyd_status (*to_core)(struct shard *shard, struct envelope *envelope);
        /* Takes one that can't be delivered. NULL if nobody need know. */
        void (*bounce)(struct shard *shard, struct envelope *envelope, tyd_status reason);
        /* Take one that a transaction has held, once that has committed or been undone. By default
         * it is dispatched, or freed. */
        void (*release)(struct shard *shard, struct envelope *envelope);
        void (*discard)(struct shard *shard, struct envelope *envelope);
    } kinds[KINDS];
    /* For an id that has no actor. The first starts a persistent one, if that is its id and the
     * envelope calls for it: TYD_INVALID if it is not. The second is as `to_core`. */
    tyd_status (*revive)(struct shard *shard, const struct envelope *envelope);
    tyd_status (*forward)(struct shard *shard, struct envelope *envelope);
    void (*fiber_main)(coroutine *own);
    /* Has an actor that a reload has yet to reach migrate now, inside another's handler. */
    void (*migrate_early)(struct shard *shard, struct actor *actor);

    /* These take the place of the usual ways while game code is in a transaction. */
    struct {
        tyd_status (*send)(tyd_ctx *ctx, struct envelope *envelope);
        tyd_status (*exchange)(tyd_ctx *ctx, struct exchange asked);
        tyd_status (*before_wait)(tyd_ctx *ctx, wait_kind kind, tyd_duration *timeout);
        tyd_status (*store_call)(tyd_ctx *ctx, const struct tyd_store_def *def, tyd_bytes *result);
    } transaction;

    /* These are called only in a node. */
    struct {
        /* As `delivery_foresee` and `dispatch`, for another node's id. */
        tyd_status (*foresee)(struct shard *shard, uint64_t to, bool is_patient);
        void (*send)(struct shard *shard, struct envelope *envelope);
        /* As `to_core`, for an id that has no actor here. TYD_INVALID if it has none elsewhere. */
        tyd_status (*divert)(struct shard *shard, struct envelope *envelope);
        bool (*is_service)(const struct shard *shard, uint64_t id);
        /* This node's id for another's persistent actor, pinned. 0 if its key is not known. */
        uint64_t (*localize)(struct shard *shard, uint64_t id);
        /* For a spawn. The first gives a node, and the second an id there, or 0. */
        uint32_t (*lightest)(struct shard *shard);
        uint64_t (*claim_id)(struct shard *shard, uint32_t node, uint32_t core);
        /* See fanout.h. */
        void (*note_audience)(struct shard *shard, uint32_t hash, uint16_t event, uint64_t member);
        void (*fan_out)(struct shard *shard, uint32_t hash, const struct envelope *model,
                        tyd_bytes body);
    } cluster;
};

/* What game code runs in. A core has one of these, and so has each fiber. */
struct tyd_ctx {
    struct shard *shard;
    struct actor *actor;          /* NULL in a module's hook */
    uint64_t self;                /* its id, or 0 */
    struct handler *handler;      /* what is running, or ran last */
    const tyd_msg *msg;           /* the latest given to a handler; NULL in a hook */
    struct envelope *request;     /* the message being handled, if its sender wants an answer */
    struct fiber *fiber;          /* NULL on the core's own stack */
    const struct envelope *start; /* while the start hooks run */
    struct output *output;        /* while it is in a transaction */
    bool is_answered;             /* or kept */
    bool starts_part;             /* an extension, in an actor that has started long since */
    bool starts_alarm;            /* of durable timers, which only the runtime does */
};

enum { TIERS = 8 };

/* See fiber_pool.h. */
struct fiber_pool {
    list free;
    list readers; /* of shared data */
    list starved[TIERS];
    struct fiber *last_made;
    struct fiber *running; /* or NULL */
    uint64_t made;
    uint64_t most;
};

/* The lines of one kind that have been logged in the present second. */
typedef struct {
    tyd_time since;
    uint32_t lines;
} log_ration;

struct shard {
    uint32_t core;
    uint32_t place; /* see id.h */
    runtime_phase phase;
    tyd_time now;
    struct actor *first_ready;
    struct actor *last_ready;
    struct handler *handlers; /* a copy of the catalog's, with room for what reloads add */
    pool envelopes;
    struct tyd_ctx ctx;
    bool is_behind;    /* the last step left actors ready */
    bool is_suspended; /* its node's lease has run out, so no game code runs */
    bool is_stand_in;  /* for a core, while a module is prepared beside them. It reaches none */
    struct dispatch_entry dispatch_cache[DISPATCH_CACHE_SIZE];

    struct runtime_shared *shared;
    struct catalog *catalog;
    struct reactor *reactor;
    wheel *clock; /* which follows `now` */
    const struct wiring *wiring;
    struct core_rings rings;
    uint64_t parked_posts;
    struct envelope_list drains; /* each KIND_DRAIN that waits for an actor here */
    struct fiber_pool fibers;
    heap heap;
    struct states states;
    registry extras;
    random_source random;
    log_ration warnings;
    log_ration bad_bodies;  /* apart, as any client can cause them */
    struct scratch scratch; /* of the code that runs on the core's own stack */
    uint64_t scratch_user;  /* which handler that was, by the count of messages */
    void **module_states;
    size_t modules_started;
    const struct module *failed_module;  /* to start here, in a load. No actor of its may start */
    struct shared_version *last_version; /* that it has followed */
    struct shared_view *versions;        /* for each module */
    struct {
        tyd_report_fn *report;
        void *context;
    } preparation; /* while that is under way */

    /* The core's other subsystems. Only a file that includes one's header can look inside it. */
    struct profile *profile;
    struct core_queries *queries;
    struct jobs *jobs;
    struct actor_timers *timers;
    struct requests *requests;
    struct heirs *heirs;
    struct events *events;
    struct gateway *gateway; /* NULL until the core has a reactor */
    struct records *records;
    struct switching *switching;
    struct turns *turns;
    struct border *border;           /* NULL unless it is a node's */
    struct interpreter *interpreter; /* NULL until a script has run */

    /* Shared. */
    alignas(CACHE_LINE) metrics metrics;
    struct activity activity;
    counter *metric_cells; /* of modules' own metrics */
    counter last_crowded;  /* the latest actor whose mailbox had no room */
    _Atomic(const struct actor_type *) last_crowded_type;
    counter versions_followed;
    alignas(CACHE_LINE) struct doorbell bell;
    _Atomic bool awaits_commit;                   /* so the store wakes it after each round */
    alignas(CACHE_LINE) _Atomic uint32_t posting; /* threads inside tyd_post */
    queue posts;
    struct actor_table actors;
};

/* It is zero. Free it even if this is false, for want of memory. */
bool shard_init(struct shard *shard, struct runtime_shared *shared, uint32_t core, uint64_t seed);

/* Once the runtime has a node's number, and before any id is made. */
void shard_take_node(struct shard *shard, uint32_t salt);

/* Once the catalog is complete. False if memory runs out. */
bool shard_take_catalog(struct shard *shard);

/* Frees what is left without running any hook. Every core has stopped. */
void shard_free(struct shard *shard);

static inline const tyd_limits *shard_limits(const struct shard *shard) {
    return &shard->shared->limits;
}

/* Whether an id is of this core. */
static inline bool id_is_here(const struct shard *shard, uint64_t id) {
    return id_place(id) == shard->place;
}

/* Whether it is of any of this runtime's cores. */
static inline bool id_is_near(const struct runtime_shared *shared, uint64_t id) {
    return id_place(id) - place_of(shared->node, 0) < shared->core_count;
}

/* Whether it is another node's. */
static inline bool id_is_far(const struct runtime_shared *shared, uint64_t id) {
    return UNLIKELY(shared->cluster) && id_node(id) != shared->node && id_node(id) - 1 < NODES - 1;
}

/* For an envelope that is for one of this runtime's cores, and no actor. */
static inline uint64_t core_id(const struct shard *shard, uint32_t core) {
    return id_of(place_of(shard->shared->node, core), 0, 0);
}

/* The live actor with an id of this core, or NULL. */
static inline struct actor *actor_find(const struct shard *shard, uint64_t id) {
    return actor_table_find(&shard->actors, id);
}

static inline struct actor *actor_at(const struct shard *shard, uint32_t index) {
    return actor_table_at(&shard->actors, index);
}

static inline tyd_time shard_now(const struct shard *shard) {
    return shard->now;
}

static inline void shard_read_clock(struct shard *shard) {
    wheel_set_time(shard->clock, shard->reactor->ops->now(shard->reactor));
    shard->now = shard->clock->now;
}

/* Whether shutdown has begun to stop actors. */
static inline bool shard_is_stopping(const struct shard *shard) {
    return shard->phase >= PHASE_REST_GATHERERS;
}

/* Each as doorbell_ring. */
static inline void shard_wake(struct shard *shard) {
    doorbell_ring(&shard->bell);
}

static inline void shards_wake(const struct runtime_shared *shared) {
    for (uint32_t core = 0; core < shared->core_count; core++) shard_wake(shared->shards[core]);
}

/* Whether the actor has yet to switch to the core's catalog. */
static inline bool actor_is_outdated(const struct shard *shard, const struct actor *actor) {
    return actor->type->catalog != shard->catalog;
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

/* Whether a gauge is at its limit, which is then counted. */
static inline bool limit_is_hit(const counter *gauge, int64_t limit, counter *hits) {
    if (LIKELY(counter_get(gauge) < (uint64_t)limit)) return false;
    counter_add(hits, 1);
    return true;
}

/* An envelope with no body and nothing else set, or NULL if memory runs out. */
static inline struct envelope *envelope_new(struct shard *shard, envelope_kind kind, uint64_t to) {
    struct envelope *envelope = pool_take(&shard->envelopes);
    if (envelope) *envelope = (struct envelope){.kind = (uint8_t)kind, .to = to};
    return envelope;
}

static inline void envelope_free(struct shard *shard, struct envelope *envelope) {
    envelope_drop_body(&shard->heap, envelope);
    pool_give(&shard->envelopes, envelope);
}

static inline void envelopes_free(struct shard *shard, struct envelope_list envelopes) {
    while (envelopes.first) envelope_free(shard, envelopes_take(&envelopes));
}

/* The envelope of a request's answer, with success and no body. NULL if memory runs out. */
static inline struct envelope *answer_new(struct shard *shard, const struct envelope *request) {
    struct envelope *answer = pool_take(&shard->envelopes);
    if (answer) address_answer(answer, request);
    return answer;
}

/* An envelope with a copy of `body`, or NULL if memory runs out. */
static inline struct envelope *envelope_with(struct shard *shard, envelope_kind kind, uint64_t to,
                                             uint16_t opcode, tyd_bytes body) {
    struct envelope *envelope = envelope_new(shard, kind, to);
    if (!envelope) return NULL;
    envelope->opcode = opcode;
    if (envelope_set_body(&shard->heap, envelope, body)) return envelope;
    envelope_free(shard, envelope);
    return NULL;
}

/* The actor's extras: NULL if it has none yet, and for the second, if memory runs out. */
static inline struct actor_extras *actor_extras(const struct shard *shard,
                                                const struct actor *actor) {
    return actor->extras ? registry_at(&shard->extras, actor->extras) : NULL;
}

struct actor_extras *actor_need_extras(struct shard *shard, struct actor *actor);

/* Frees its state, and what it would restart with. */
void actor_free_state(struct shard *shard, struct actor *actor);

/* Whether it is to stop here, and start again on another node. */
static inline bool actor_is_moving(const struct shard *shard, const struct actor *actor) {
    return actor->extras && actor_extras(shard, actor)->is_moving;
}

/* Whether it keeps its mail when it stops, and starts again for that. */
static inline bool actor_comes_back(const struct shard *shard, const struct actor *actor) {
    return (actor->type->def.is_persistent || actor_is_moving(shard, actor)) &&
           shard->phase < PHASE_STOP_PERSISTENT;
}

/* Whether it is a service that one node runs for all. Each node has an id that leads to it. */
static inline bool type_roams(const struct runtime_shared *shared, const struct actor_type *type) {
    return shared->cluster && type->def.route == TYD_SERVICE && !type->def.is_on_each_node;
}

/* What the runtime and each core keep for persistent actors. */
#pragma once

#include <tickyard/persistent.h>
#include <tickyard/transaction.h>

#include "base/owned_bytes.h"
#include "persist/image.h"
#include "saved/message.h"
#include "scheduler/fiber.h"
#include "scheduler/output.h"
#include "store/store.h"

/* What all cores share. */
struct persistence {
    struct store *store;
    _Atomic bool has_types;                    /* or has had */
    bool has_company;                          /* other nodes were running as this one joined */
    alignas(CACHE_LINE) _Atomic uint64_t keys; /* in all directories */
    alignas(CACHE_LINE) _Atomic uint64_t mail_bytes;
    _Atomic uint64_t far_mail_bytes; /* on other nodes and on the way, as of their last reports */
};

/* See directory.h. Any core may use any core's, under its lock. */
struct directory {
    alignas(CACHE_LINE) pthread_mutex_t lock;
    registry entries;
    map by_digest;
    map by_id;
    list resting; /* entries with no actor, the longest unused first */
};

/* See gate.h. */
struct gate_stage {
    uint64_t round;
    struct envelope_list output;
    list records; /* whose latest commit or output is here */
    uint64_t bytes;
    uint64_t background_bytes;
    uint64_t saves;
    bool has_answers;
};

enum { STAGES = 4 };

struct gate {
    struct gate_stage stages[STAGES];
    uint64_t opened; /* stages are numbered from 1 */
    uint64_t passed;
    uint64_t background_bytes;
    runtime_phase phase;
    uint64_t opened_before_phase;
    bool is_behind; /* it has left output that could go for the next step */
};

typedef enum { UNCHANGED = 0, CHANGED_LAZILY, CHANGED } change_level;

/* An actor's image at some moment, beside the one that it had before. Zero is no change. */
typedef struct {
    change_level level;
    owned_bytes image;
    tyd_wall_time wake; /* when it must next be loaded for a timer, or TYD_FOREVER */
} snapshot;

/* How much it would cost to run a transaction again. The cheaper of two gives way. */
typedef enum {
    CANNOT_RERUN,
    IS_COSTLY, /* a start, or a handler that a later call from its sender would overtake */
    HAS_HAD_EFFECTS,
    HAS_HAD_NO_EFFECTS
} rerun_rank;

/* Memory from malloc that a waiting handler holds, to be freed if the runtime ends meanwhile. It
 * lies on that handler's stack. */
struct scoped_memory {
    void *data;
    const struct scoped_memory *outer;
};

/* One handler's share of a transaction. See transaction.h. */
struct transaction {
    struct output output;
    struct record *record; /* NULL in an ordinary actor */
    struct envelope_list reports;
    const struct scoped_memory *memory;
    uint64_t mail;        /* the number of the message that it uses up, or 0 */
    uint64_t next_id;     /* after it has given way, so that it keeps its age */
    uint64_t stage;       /* that its latest output waits in, or 0 */
    tyd_time holds_until; /* or 0, until its first wait for anything else than a member */
    size_t change_bytes;  /* in its reports */
    uint32_t steps;
    uint32_t depth; /* of tyd_transact */
    rerun_rank rank;
    bool is_inner; /* it serves another's call */
    bool has_members;
    bool has_early_mail;
    bool must_commit;        /* even if only lazy fields change, and not before it ends */
    bool checks_reads;       /* of keys, even if it writes none */
    bool uses_mail_on_error; /* of any kind, as someone will hear of that */
    bool may_be_refused;     /* while the store is failing, as someone will hear of that */
};

/* What a member has done for one call. */
struct layer {
    struct layer *below;
    snapshot before; /* its level is that of the call's change */
    struct envelope_list output;
    size_t bytes;
};

/* A persistent actor's own. It lasts until the actor has ended, and that waits for the disk. */
struct record {
    struct actor *actor;
    struct key_entry *entry;
    /* As of the latest handler that was not undone. Its lazy fields may be ahead of the store. */
    owned_bytes image;
    tyd_wall_time wake;
    bool is_touched; /* the image may be out of date, whatever its messages say */
    bool has_lazy_changes;
    bool is_save_overdue; /* of those, as a transaction was in the way */
    bool is_broken;       /* its messages do not show its image, so no change of them counts */
    bool is_committing;
    uint64_t overtaker; /* whose call waits behind its message that has just given way, or 0 */

    /* See gate.h. */
    uint64_t output_stage; /* that its output must wait for */
    uint64_t send_stage;   /* the latest with a message from it to an actor */
    list in_stage;
    bool is_unsaved;

    /* See members.h. */
    struct layer *layers; /* the latest first */
    uint32_t open_reports;
    uint16_t membership;    /* tells a decision from those for one that it has given up */
    tyd_status undone_with; /* or TYD_OK, while every decision so far is to commit */

    list in_far_members;
    tyd_time joined_at;
    uint64_t joined_era;

    /* See durable.h. */
    durable_timer *timers;
    uint16_t timer_count;
    bool needs_arming;
    tyd_timer alarm;

    /* See idle.h. */
    list in_checks;
    tyd_time check_at;
    tyd_time used_at;
    tyd_time held_until; /* by a client of another node */
    list in_bucket;
    bool was_used; /* since room was last sought */
    bool is_leaving;
    bool is_ending;
    bool has_started;

    struct transaction transaction;
    size_t message_count;
    struct saved_message *messages;        /* one for each part */
    struct saved_message first_messages[]; /* until a reload adds one */
};

/* Finds persistent actors whose durable timers are due. */
struct durable_scan {
    tyd_time scan_at; /* or TYD_FOREVER */
    bool is_scanning;
};

/* A cluster gives out keys by the bucket, and a bucket is on one core. */
enum { KEY_BUCKETS = 4096 };

struct key_bucket {
    uint64_t epoch; /* the view that gave it to this node, or 0 while it is not served here */
    list records;
};

/* What a node's core knows of its cluster. See mail.h for the rest. */
struct tenure {
    uint64_t view;         /* its version */
    uint64_t awaited_view; /* before the next scan */
    uint64_t scanned_view; /* as the latest began */
    uint64_t era;
    list far_members; /* the earliest first */
    map mail_in_hand;
    struct envelope_list handled_mail; /* that is in hand until the scan's page is back */
    struct envelope_list later_mail;   /* that waits for the scan */
    bool wants_scan;
    bool is_scanning;
    struct key_bucket buckets[KEY_BUCKETS];
};

/* One core's. */
struct records {
    struct shard *shard;
    struct persistence *shared;
    struct gate gate;
    list checks; /* every record, in order of time */
    uint64_t leaving;
    uint64_t ending;
    uint64_t fruitless_looks; /* for one that could make room */
    tyd_time room_at;         /* when to seek it again */
    uint64_t last_age;        /* of a transaction */
    uint16_t last_membership;
    struct envelope_list stuck_mail;
    tyd_time stuck_mail_at;
    owned_bytes stranded_mail; /* entries of the store, whose type or handler is not loaded */
    owned_bytes scratch;
    struct durable_scan durable_scan;
    struct directory directory;
    struct tenure *tenure; /* NULL unless it is a node's */
};

/* Each is NULL for an ordinary actor. */
static inline struct record *actor_record(const struct shard *shard, const struct actor *actor) {
    return actor->extras ? actor_extras(shard, actor)->record : NULL;
}

static inline struct record *record_of(const tyd_ctx *ctx) {
    return ctx->actor ? actor_record(ctx->shard, ctx->actor) : NULL;
}

/* Whether that part has a message of its own in the record. */
static inline bool record_has_message(const struct record *record, size_t index) {
    return record->actor->type->parts[index].def.saved && !record->messages[index].is_left_out;
}

static inline struct transaction *transaction_of(const tyd_ctx *ctx) {
    return CONTAINER_OF(ctx->output, struct transaction, output);
}

/* For the runtime's own code on behalf of an actor that is not running. */
static inline tyd_ctx record_context(struct shard *shard, const struct record *record) {
    struct actor *actor = record->actor;
    return (tyd_ctx){shard, actor, actor->id,
                     .handler = &shard->handlers[actor->type->parts[0].hooks + HOOK_GUEST]};
}

/* How log lines name an actor, for "%s \"%s\"". */
#define RECORD_NAME(shard, record) \
    (record)->actor->type->def.name, actor_extras((shard), (record)->actor)->name.text

/* What has failed is tried again after 1 s, and then after twice as long each time, up to 256 s. */
static inline tyd_duration retry_delay(uint32_t failures) {
    return TYD_SEC(1) << MIN(failures - 1, 8U);
}

static inline tyd_wall_time shard_wall_now(const struct shard *shard) {
    return shard->reactor->ops->wall_now(shard->reactor);
}

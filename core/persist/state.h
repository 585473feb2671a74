/* A record is what the store has, or is about to have, of one persistent actor. It outlasts its
 * actor until it is saved, and a successor takes it over, so no load ever reads behind a save. */
#pragma once

#include <tickyard/persistent.h>

#include "scheduler/shard.h"

/* The type's name, a zero, and the actor's key. */
enum { RECORD_KEY_MAX = TYD_NAME_MAX + 1 + TYD_ACTOR_KEY_MAX };

/* Bytes from malloc. Zero is empty. */
typedef struct {
    char *data;
    size_t size;
} owned_bytes;

/* A registry's item. */
struct record {
    alignas(16) uint32_t generation;
    uint32_t index;
    struct actor *actor; /* or NULL */
    owned_bytes key;
    owned_bytes snapshot; /* the latest, as it is stored */
    owned_bytes foreign;  /* the parts of modules that are not loaded */
    tyd_wall_time wake;   /* of that snapshot's earliest timer, or TYD_FOREVER */
    tyd_wall_time wake_stored;
    tyd_wall_time wake_saving;
    bool is_dirty; /* the snapshot has yet to be sent to the store */
    bool is_saving;
    bool is_restoring;                      /* so the state is not whole yet */
    struct envelope_list save_waiters;      /* answers that go when the save under way is over */
    struct envelope_list next_save_waiters; /* and the one after */

    list timers; /* see durable.h */
    uint32_t timer_count;
    tyd_timer alarm;

    list in_checks;
    tyd_time check_at;
    tyd_time active_at;
    list in_retries;
    tyd_time retry_at;
    list in_pending;       /* it wants a snapshot at the end of the step */
    bool is_owed_snapshot; /* or, since it was waiting then, once that handler has returned */
};

/* Finds persistent actors whose durable timers are due. */
struct durable_scan {
    tyd_time scan_at; /* or TYD_FOREVER */
    bool is_scanning;
};

/* One core's. Each list is in order of time. */
struct records {
    struct shard *shard;
    registry all;
    map by_digest; /* of their keys */
    list checks;
    list retries;
    list pending_snapshots;
    uint64_t save_waiters; /* of all its records */
    owned_bytes scratch;
    struct durable_scan durable_scan;
};

static inline tyd_bytes bytes_in(owned_bytes owned) {
    return (tyd_bytes){owned.data, owned.size};
}

/* False if memory runs out, which leaves it as it was. */
static inline bool owned_bytes_set(owned_bytes *self, tyd_bytes bytes) {
    if (bytes.size > PTRDIFF_MAX) return false;
    char *data = bytes.size == self->size ? self->data : realloc(self->data, MAX(bytes.size, 1));
    if (bytes.size > 0 && !data) return false;
    if (bytes.size > 0) memcpy(data, bytes.data, bytes.size);
    *self = (owned_bytes){data ? data : self->data, bytes.size};
    return true;
}

/* The running actor's, or NULL. */
static inline struct record *record_of(const tyd_ctx *ctx) {
    return ctx->actor && ctx->actor->extras ? actor_extras(ctx->shard, ctx->actor)->record : NULL;
}

static inline void record_request_snapshot(struct records *all, struct record *self) {
    if (list_is_empty(&self->in_pending)) list_append(&all->pending_snapshots, &self->in_pending);
}

static inline tyd_wall_time shard_wall_now(const struct shard *shard) {
    return shard->reactor->ops->wall_now(shard->reactor);
}

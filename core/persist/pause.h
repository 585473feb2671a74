/* A persistent actor pauses between two messages while a transaction that it has joined is
 * undecided, while it adds to a backlog for the disk, and before it ends, until it is saved. */
#pragma once

#include "persist/state.h"
#include "scheduler/mailbox.h"

static inline bool is_member(const struct shard *shard, const struct record *record) {
    return actor_extras(shard, record->actor)->joined_by != 0;
}

static inline bool pause_is_due(const struct shard *shard, const struct record *record) {
    const struct actor_extras *extras = actor_extras(shard, record->actor);
    const struct envelope *next = record->actor->mailbox.first;
    if (extras->joined_by)
        return !next || next->kind != KIND_INNER_CALL || next->token != extras->transaction;
    return !list_is_empty(&record->in_stage) &&
           (record->is_ending || counter_get(&shard->metrics.uncommitted_bytes) >=
                                     (uint64_t)shard_limits(shard)->uncommitted_bytes);
}

/* In the actor's own turn, which is over if this returns true. */
static inline bool pause_if_due(struct shard *shard, struct record *record) {
    if (LIKELY(!pause_is_due(shard, record))) return false;
    counter_add(&shard->metrics.limit_uncommitted_bytes,
                !is_member(shard, record) && !record->is_ending);
    actor_extras(shard, record->actor)->is_paused = true;
    actor_hold(record->actor);
    return true;
}

/* Whether its callee may be hurried: the caller's own turn bounds that. */
static inline bool is_local_inner_call(const struct shard *shard, const struct envelope *envelope) {
    return envelope && envelope->kind == KIND_INNER_CALL && id_is_here(shard, envelope->from);
}

static inline void pause_end_if_free(struct shard *shard, struct record *record) {
    struct actor *actor = record->actor;
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras->is_paused || pause_is_due(shard, record)) return;
    extras->is_paused = false;
    if (is_local_inner_call(shard, actor->mailbox.first)) {
        actor_hurry(shard, actor);
    } else if (actor->mailbox.first || actor->flags & ACTOR_ENDING) {
        actor_release(shard, actor);
    } else {
        actor_clear_flags(actor, ACTOR_HELD | ACTOR_SCHEDULED);
    }
}

/* Gives it a turn, or if it is ending, another life. False if memory runs out. */
static inline bool record_nudge(struct shard *shard, struct actor *actor) {
    struct envelope *wake = envelope_new(shard, KIND_WAKE, actor->id);
    if (wake) mailbox_put(shard, actor, wake);
    return wake != NULL;
}

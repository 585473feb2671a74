/* Mailboxes, and the queue of actors that have something in theirs. */
#pragma once

#include "scheduler/shard.h"

static inline void ready_append(struct shard *shard, struct actor *actor) {
    actor->next = NULL;
    *(shard->first_ready ? &shard->last_ready->next : &shard->first_ready) = actor;
    shard->last_ready = actor;
}

static inline void actor_schedule(struct shard *shard, struct actor *actor) {
    if (actor->flags & ACTOR_SCHEDULED) return;
    actor->flags |= ACTOR_SCHEDULED;
    ready_append(shard, actor);
}

/* For the running actor, which leaves its turn until actor_release. */
static inline void actor_hold(struct actor *actor) {
    actor->flags |= ACTOR_HELD;
}

static inline void actor_release(struct shard *shard, struct actor *actor) {
    CHECK(actor->flags & ACTOR_HELD);
    actor_clear_flags(actor, ACTOR_HELD);
    ready_append(shard, actor);
}

/* For one that is idle or held. It runs next, so that a transaction holds its members briefly, and
 * finds them in the cache. The caller sees to it that this can't go on for ever. */
static inline void actor_hurry(struct shard *shard, struct actor *actor) {
    actor->flags |= ACTOR_SCHEDULED;
    actor_clear_flags(actor, ACTOR_HELD);
    if (!shard->first_ready) shard->last_ready = actor;
    actor->next = shard->first_ready;
    shard->first_ready = actor;
}

/* Events have room of their own. */
static inline uint32_t mailbox_load(const struct shard *shard, const struct actor *actor) {
    return actor->depth - (actor->extras ? actor_extras(shard, actor)->events : 0);
}

static inline bool mailbox_is_full(const struct shard *shard, const struct actor *actor) {
    uint32_t limit = actor->type->mailbox;
    return UNLIKELY(actor->depth >= limit) && mailbox_load(shard, actor) >= limit;
}

/* What can wait fills only half, which leaves room for sends that would be lost. */
static inline bool mailbox_is_half_full(const struct shard *shard, const struct actor *actor) {
    uint32_t half = (actor->type->mailbox + 1) / 2;
    return UNLIKELY(actor->depth >= half) && mailbox_load(shard, actor) >= half;
}

static ALWAYS_INLINE void mailbox_put(struct shard *shard, struct actor *actor,
                                      struct envelope *envelope) {
    actor->depth += kind_is_counted(envelope->kind);
    envelope->queued_at = shard_now(shard);
    envelopes_append(&actor->mailbox, envelope);
    counter_add(&shard->metrics.mailbox_depth, 1);
    actor_schedule(shard, actor);
}

/* For a kind that no mailbox refuses. */
static inline tyd_status mailbox_receive(struct shard *shard, struct actor *actor,
                                         struct envelope *envelope) {
    if (actor->flags & ACTOR_STOPPING) return TYD_NOT_FOUND;
    mailbox_put(shard, actor, envelope);
    return TYD_OK;
}

/* For the console's warning. */
static inline void mailbox_note_crowding(struct shard *shard, const struct actor *actor) {
    counter_set(&shard->last_crowded, actor->id);
    atomic_store_explicit(&shard->last_crowded_type, actor->type->original, memory_order_relaxed);
}

/* However full it is. Not for an event. */
void mailbox_put_first(struct shard *shard, struct actor *actor, struct envelope *envelope);

typedef bool envelope_test(const struct shard *shard, const struct actor *actor,
                           const struct envelope *envelope);

/* Takes out those that are stale, parked or not. Nothing that is parked takes their place. */
struct envelope_list mailbox_take_stale(struct shard *shard, struct actor *actor,
                                        envelope_test *is_stale);

/* Holds an envelope until those parked before it are in. The mailbox is at least half full. */
tyd_status mailbox_park(struct shard *shard, struct actor *actor, struct envelope *envelope);

/* Empties it, with what is parked last, and lets no sender go. */
struct envelope_list mailbox_take_all(struct shard *shard, struct actor *actor);

/* Takes the first that is parked. */
struct envelope *mailbox_unpark(struct shard *shard, struct actor *actor);

/* Whether one more may wait for a subscriber. None gets more than it leaves free for the others. */
bool mailbox_has_room_for_event(struct shard *shard, const struct actor *actor,
                                const struct envelope *event);

/* As an event goes in, and as it comes out. */
void mailbox_count_event(struct shard *shard, const struct actor *actor,
                         const struct envelope *event);
void mailbox_uncount_event(struct shard *shard, const struct actor *actor,
                           const struct envelope *event);

/* The mailbox is not empty. Nothing that is parked takes the place: see delivery_take. */
static ALWAYS_INLINE struct envelope *mailbox_pop(struct shard *shard, struct actor *actor) {
    struct envelope *envelope = actor->mailbox.first;
    actor->mailbox.first = envelope->next;
    __builtin_prefetch(envelope->next);
    envelope->to = actor->id;
    actor->depth -= kind_is_counted(envelope->kind);
    counter_subtract(&shard->metrics.mailbox_depth, 1);
    if (envelope->kind == KIND_EVENT) mailbox_uncount_event(shard, actor, envelope);
    return envelope;
}

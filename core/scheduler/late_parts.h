/* An extension that a reload has added to a type can't join its actors' block of state, since that
 * may not move. So its state lies apart, in all of them. In one that was live by then, it also
 * starts later than the other parts, and one that is retired stops earlier. */
#pragma once

#include "scheduler/shard.h"

/* NULL if the actor has no entry for that part. */
static inline struct late_part *late_part_of(const struct shard *shard, const struct actor *actor,
                                             size_t index) {
    struct late_parts *all = actor->extras ? actor_extras(shard, actor)->late_parts : NULL;
    return all && index < all->count ? &all->items[index] : NULL;
}

static inline bool part_is_idle(const struct shard *shard, const struct actor *actor,
                                size_t index) {
    const struct late_part *late = late_part_of(shard, actor, index);
    return late && late->is_idle;
}

/* Whether it has started, and is owed its `on_stop`. */
static inline bool part_is_running(const struct shard *shard, const struct actor *actor,
                                   size_t index) {
    return index < actor->parts_started && !actor->type->parts[index].is_retired &&
           !part_is_idle(shard, actor, index);
}

void *late_part_state(const struct shard *shard, const struct actor *actor, size_t index);

static inline void *part_state(const struct shard *shard, const struct actor *actor, size_t index) {
    uint32_t offset = actor->type->parts[index].state_offset;
    if (offset == STATE_IS_APART) return late_part_state(shard, actor, index);
    return offset == 0 ? actor->state : (char *)actor->state + offset;
}

/* The state that a handler or hook is given. The branch is kept, since once it is predicted, the
 * handler's reads of its state need not wait for the look-up of the handler. */
static inline void *actor_state(const struct shard *shard, const struct actor *actor,
                                const struct handler *handler) {
    if (LIKELY(handler->state_offset == 0)) return actor->state;
    __asm__ volatile("");
    if (UNLIKELY(handler->state_offset == STATE_IS_APART))
        return late_part_state(shard, actor, handler->part);
    return (char *)actor->state + handler->state_offset;
}

/* These two are false if memory runs out. This gives it an entry for each of so many parts. */
bool late_parts_reach(struct shard *shard, struct actor *actor, size_t count);

/* Gives a part that has an entry so much zeroed state, in place of any that it had. */
bool late_part_renew(struct shard *shard, struct late_part *part, uint32_t size);

/* As for an actor that is about to start: each part that lies apart has zeroed state, and none is
 * idle. False if memory runs out. */
bool late_parts_reset(struct shard *shard, struct actor *actor);

static inline bool bytes_are_zero(tyd_bytes bytes) {
    const char *at = bytes.data;
    return bytes.size == 0 || (at[0] == 0 && memcmp(at, at + 1, bytes.size - 1) == 0);
}

/* Whether all its state is zero, in the block and apart. */
bool actor_state_is_blank(const struct shard *shard, const struct actor *actor);

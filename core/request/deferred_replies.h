/* Requests that an actor will answer later. */
#pragma once

#include "request/state.h"

/* A registry's item. */
struct deferred_reply {
    alignas(16) uint32_t generation;
    uint32_t index;
    uint32_t actor;          /* its slot in the actor table, or 0 if only the runtime may answer */
    bool is_answered;        /* by a transaction, whose output has a KIND_ANSWERED for it */
    list link;               /* among the actor's */
    struct envelope *answer; /* addressed already, so that it can always be sent */
};

/* Keeps a request in one of an actor's lists. TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status deferred_reply_add(struct shard *shard, list *all, const struct envelope *request,
                              struct deferred_reply **added);

/* Frees the record, and returns its answer. */
struct envelope *deferred_reply_remove(struct shard *shard, struct deferred_reply *kept);

/* The same, if the actor has kept this request. Otherwise NULL. */
struct envelope *deferred_reply_take_back(struct shard *shard, struct actor *actor,
                                          const struct envelope *request);

/* Each takes a KIND_ANSWERED. The first sends the answer. The second returns it, or if the request
 * `stays_kept`, gives NULL and leaves that as it was before. */
void deferred_reply_release(struct shard *shard, struct envelope *note);
struct envelope *deferred_reply_undo(struct shard *shard, struct envelope *note, bool stays_kept);

void deferred_reply_send(struct shard *shard, struct deferred_reply *kept, tyd_status status);

/* Gets an envelope to its actor or client, or tells its sender why not. Each function takes the
 * envelope, whatever comes of it. */
#pragma once

#include "scheduler/mailbox.h"

/* For what game code sends: a failure that this core can know is counted and returned. A NULL
 * envelope is a failure for want of memory. */
tyd_status dispatch_or_refuse(struct shard *shard, struct envelope *envelope);

/* Counts and frees an envelope that is refused, and returns `status`. */
tyd_status delivery_refuse(struct shard *shard, struct envelope *envelope, tyd_status status);

/* For what has its room already, such as an answer. */
void dispatch(struct shard *shard, struct envelope *envelope);

/* For an envelope that is on its own core. */
void deliver_or_return(struct shard *shard, struct envelope *envelope);

/* Counts a loss, and tells the sender in the way that the envelope's kind calls for. */
void return_to_sender(struct shard *shard, struct envelope *envelope, tyd_status reason);

/* For an envelope that will go later, and stays the caller's: the failure that this core can know
 * now. If there is none, a mailbox of this core will take it, however full it is by then. */
tyd_status delivery_foresee(struct shard *shard, struct envelope *envelope);

/* Whether the way to an id's core is open: TYD_NOT_FOUND, TYD_FULL, TYD_UNAVAILABLE. */
tyd_status delivery_check_way(struct shard *shard, uint64_t to, bool is_patient);

/* Counts a message that was not delivered, and returns `reason`. */
tyd_status count_undelivered(struct shard *shard, tyd_status reason);

void delivery_admit_parked(struct shard *shard, struct actor *actor);

/* Takes an envelope from a mailbox that has one, and lets in what has waited for its place. */
static ALWAYS_INLINE struct envelope *delivery_take(struct shard *shard, struct actor *actor) {
    struct envelope *envelope = mailbox_pop(shard, actor);
    if (UNLIKELY(actor->flags & ACTOR_HAS_PARKED) && kind_is_counted(envelope->kind))
        delivery_admit_parked(shard, actor);
    return envelope;
}

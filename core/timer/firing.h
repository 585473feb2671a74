/* A firing has two halves: from the wheel to a mailbox, and from there to a handler. */
#pragma once

#include "timer/state.h"

/* For one of the runtime's own timers that has come due. Returns whether its actor is to get it. */
typedef bool deadline_fn(struct shard *shard, struct actor_timer *own, uint32_t index);

/* Puts a bounded number of the timers that are due into their actors' mailboxes. */
void actor_timers_fire(struct shard *shard, deadline_fn *on_deadline);

/* The timer of a KIND_TIMER. NULL if that has been cancelled or changed since. */
struct actor_timer *actor_timer_due(struct shard *shard, const struct envelope *envelope);

/* For one of game code's. Makes a message, whose body is in `body` or the envelope, and returns its
 * handler. NO_HANDLER if it waits for its work. */
uint16_t actor_timer_take(struct shard *shard, struct actor_timer *own, struct envelope *envelope,
                          tyd_msg *msg, char body[TYD_TIMER_BODY_MAX]);

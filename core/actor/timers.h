/* Timers that belong to actors, and fire as messages. A request's deadline is one too. */
#pragma once

#include <tickyard/timer.h>

#include "actor/shard.h"

enum { INLINE_ACTION_BODY_MAX = 16 };

/* What a firing does. In a plan, the body goes on to TYD_TIMER_BODY_MAX bytes. */
struct timer_action {
    uint16_t handler;
    uint8_t size;
    bool is_deadline; /* then the body is a request_details */
};

struct actor_timer {
    struct timer base;
    uint32_t owner; /* its slot in the roster */
    uint32_t previous;
    uint32_t next; /* among the owner's timers */
    struct timer_action action;
    char body[INLINE_ACTION_BODY_MAX];
};

_Static_assert(sizeof(struct actor_timer) == CACHE_LINE, "a timer is one cache line");

/* Adds a timer that has just started to the actor's own. */
struct actor_timer *actor_timer_adopt(struct shard *shard, struct actor *actor, struct timer *item,
                                      uint32_t index);

void actor_timer_end(struct shard *shard, struct actor_timer *own, uint32_t index);
void actor_timers_end_all(struct shard *shard, struct actor *actor);

/* Puts a bounded number of the timers that are due into their actors' mailboxes. */
void actor_timers_fire(struct shard *shard);

/* Turns a KIND_TIMER into a message whose body is in `body`, and returns its handler. NO_HANDLER if
 * the timer has been cancelled or changed since. */
uint16_t actor_timer_take(struct shard *shard, const struct envelope *envelope, tyd_msg *msg,
                          char body[TYD_TIMER_BODY_MAX]);

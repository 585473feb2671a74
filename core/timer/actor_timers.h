/* Timers that belong to actors, and fire as messages. A request's deadline is one too. */
#pragma once

#include <tickyard/timer.h>

#include "scheduler/shard.h"

enum { INLINE_TIMER_BODY_MAX = 16 };

/* A timer's `role`. Up to INLINE_TIMER_BODY_MAX it is the size of a plain timer's body. */
enum {
    ROLE_PREFETCHING = INLINE_TIMER_BODY_MAX + 1, /* plain, and its body is a pointer */
    ROLE_PLANNED,
    /* Game code does not know these as timers. */
    ROLE_DEADLINE,
    ROLE_JOB_DEADLINE,
    ROLE_WATCH, /* a deadline that never comes */
    ROLE_ALARM, /* wakes an actor that is held */
};

struct actor_timer {
    struct timer base;
    uint32_t owner; /* its slot in the actor table */
    uint32_t previous;
    uint32_t next; /* among the owner's timers */
    uint16_t handler;
    union {
        uint16_t label;
        uint16_t reprieves; /* of an internal one: see deadlines.c */
    };
    union {
        char body[INLINE_TIMER_BODY_MAX];
        tyd_bytes prefetch;
        struct {
            tyd_job *job; /* from its firing until the actor takes the result */
            struct calendar_timer *calendar_timer;
        } planned;
        struct {
            union {
                uint64_t asked;
                tyd_job *job;
            };
            uint64_t tag;
        } request;
    };
};

_Static_assert(sizeof(struct actor_timer) == CACHE_LINE, "a timer is one cache line");

/* What a step of a plan does. */
struct timer_action {
    uint32_t work; /* 1 more than its index in a catalog, or 0 */
    uint16_t handler;
    uint8_t size;
    char body[TYD_TIMER_BODY_MAX];
};

static inline bool timer_is_internal(const struct actor_timer *own) {
    return own->base.role >= ROLE_DEADLINE;
}

static inline struct actor_timer *actor_timer_find(const struct shard *shard, tyd_timer id) {
    return (struct actor_timer *)timers_find(&shard->timers, id);
}

/* Starts a timer of one of the runtime's own roles. NULL if memory runs out. */
struct actor_timer *actor_timer_start_internal(struct shard *shard, struct actor *actor,
                                               uint8_t role, tyd_duration after, tyd_timer *id);

/* Adds a timer that has just started to the actor's own. */
struct actor_timer *actor_timer_adopt(struct shard *shard, struct actor *actor, struct timer *item,
                                      uint32_t index);

void actor_timer_end(struct shard *shard, struct actor_timer *own, uint32_t index);
void actor_timer_cancel(struct shard *shard, struct actor_timer *own, uint32_t index);
void actor_timers_end_all(struct shard *shard, struct actor *actor);

/* Drops the work of a timer's present firing, if it has any. */
void actor_timer_drop_job(struct shard *shard, struct actor_timer *own);

/* Puts a bounded number of the timers that are due into their actors' mailboxes. */
void actor_timers_fire(struct shard *shard);

/* The memory that a timer, which may be NULL, wants in the cache for its firing. */
static inline tyd_bytes actor_timer_hint(const struct actor_timer *own) {
    return own && own->base.role == ROLE_PREFETCHING ? own->prefetch : (tyd_bytes){0};
}

/* The handler that a KIND_TIMER or KIND_REPLY is for, or NO_HANDLER if it is stale. */
uint16_t actor_timer_handler(const struct shard *shard, const struct envelope *envelope);

/* Turns a KIND_TIMER into a message, whose body is in `body` or the envelope, and returns its
 * handler. NO_HANDLER if the timer has been cancelled or changed since, or waits for its work. */
uint16_t actor_timer_take(struct shard *shard, struct envelope *envelope, tyd_msg *msg,
                          char body[TYD_TIMER_BODY_MAX]);

/* Starts the running actor's timer, as tyd_timer_start does. */
tyd_status actor_timer_start(tyd_ctx *ctx, const tyd_timer_def *def, bool needs_plan,
                             tyd_timer *id);

/* Timers that belong to actors, and fire as messages. A request's deadline is one too. */
#pragma once

#include "base/histogram.h"
#include "calendar/rule.h"
#include "calendar/tz_database.h"
#include "job/workers.h"
#include "timer/labels.h"
#include "wheel/timers.h"

/* One core's. */
struct actor_timers {
    timers all;
    uint32_t waiting; /* roughly, in the mailboxes of actors that are ready */
    list on_calendar;
    tyd_duration
        wall_offset; /* the wall clock less tyd_now, kept up while there are any of those */
    tz_database *zones;
    struct labels labels;
    histogram lateness; /* any thread may read it */
};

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
    return (struct actor_timer *)timers_find(&shard->timers->all, id);
}

static inline struct actor_timer *timer_at(const struct shard *shard, uint32_t index) {
    return (struct actor_timer *)wheel_timer(&shard->timers->all.wheel, index);
}

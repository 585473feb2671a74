/* What makes a timer a calendar timer: the wall-clock time that it is for. The wheel runs on the
 * monotonic clock, so each is armed again whenever the two clocks move apart. */
#pragma once

#include "timer/state.h"

struct calendar_timer {
    list link; /* among its core's */
    calendar_rule rule;
    tyd_wall_time next;
    tyd_wall_time last_fired; /* nothing up to this is fired for again */
    uint32_t timer;           /* its index */
    bool catches_up;
};

/* NULL for any other timer. */
static inline struct calendar_timer *calendar_timer_of(const struct actor_timer *own) {
    return own->base.role == ROLE_PLANNED ? own->planned.calendar_timer : NULL;
}

static inline tyd_wall_time calendar_now(const struct shard *shard) {
    return shard_now(shard) + shard->timers->wall_offset;
}

void calendar_timer_free(struct shard *shard, struct calendar_timer *self);
void calendar_timers_free(struct shard *shard);

/* Notices a jump of the wall clock. */
void calendar_timers_follow_clock(struct shard *shard);

tyd_duration calendar_timer_remaining(const struct shard *shard, const struct calendar_timer *self);
void calendar_timer_arm(struct shard *shard, struct calendar_timer *self);

/* As timers_settle. */
timer_firing calendar_timer_settle(struct shard *shard, struct calendar_timer *self);

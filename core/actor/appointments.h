/* What makes a timer a calendar timer: the wall-clock time that it is for. The wheel runs on the
 * monotonic clock, so each is armed again whenever the two clocks move apart. */
#pragma once

#include "actor/timers.h"
#include "wheel/calendar.h"

struct appointment {
    list link; /* among its core's */
    calendar_rule rule;
    tyd_wall_time next;
    tyd_wall_time last_fired; /* nothing up to this is fired for again */
    uint32_t timer;           /* its index */
    bool catches_up;
};

/* NULL for any other timer. */
static inline struct appointment *appointment_of(const struct actor_timer *own) {
    return own->base.role == ROLE_PLANNED ? own->planned.appointment : NULL;
}

void appointment_free(struct shard *shard, struct appointment *self);
void appointments_free(struct shard *shard);

/* Notices a jump of the wall clock. */
void appointments_follow_clock(struct shard *shard);

tyd_duration appointment_remaining(const struct shard *shard, const struct appointment *self);
void appointment_arm(struct shard *shard, struct appointment *self);

/* As timers_settle. */
timer_firing appointment_settle(struct shard *shard, struct appointment *self);

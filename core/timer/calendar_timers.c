/* Keeps calendar timers on the wall clock. */
#include "timer/calendar_timers.h"

/* A clock set from 1970 to today must not hold up the core while each day is counted. */
enum { MISSED_MAX = 1000 };

void calendar_timer_free(struct shard *shard, struct calendar_timer *self) {
    list_remove(&self->link);
    heap_give(&shard->heap, self, sizeof *self);
}

void calendar_timers_free(struct shard *shard) {
    LIST_FOR_EACH (each, &shard->timers->on_calendar, struct calendar_timer, link)
        calendar_timer_free(shard, each);
}

tyd_duration calendar_timer_remaining(const struct shard *shard,
                                      const struct calendar_timer *self) {
    if (self->next == TYD_FOREVER) return TYD_FOREVER;
    return self->next > calendar_now(shard) ? self->next - calendar_now(shard) : 0;
}

void calendar_timer_arm(struct shard *shard, struct calendar_timer *self) {
    struct actor_timer *own = timer_at(shard, self->timer);
    /* Work that has begun is for a time that came, whatever the clock says now. */
    tyd_duration after = own->planned.job ? 0 : calendar_timer_remaining(shard, self);
    timers_rearm(&shard->timers->all, &own->base, self->timer, after);
}

static void follow_jump(struct shard *shard, struct calendar_timer *self, bool went_back) {
    if (went_back && !timer_at(shard, self->timer)->planned.job) {
        tyd_wall_time again =
            calendar_next(&self->rule, MAX(calendar_now(shard), self->last_fired));
        self->next = MIN(self->next, again);
    }
    calendar_timer_arm(shard, self);
}

/* The wall clock is read between two readings of the other, which bound the offset however long the
 * thread is held up between them. The lower bound is kept, so that no timer is early. */
void calendar_timers_follow_clock(struct shard *shard) {
    struct reactor *reactor = shard->reactor;
    tyd_wall_time wall = reactor->ops->wall_now(reactor);
    tyd_duration most = wall - shard_now(shard);
    tyd_duration least = wall - reactor->ops->now(reactor);
    bool went_back = shard->timers->wall_offset > most;
    if (!went_back && shard->timers->wall_offset >= least - shard_limits(shard)->tick / 2) return;

    shard->timers->wall_offset = least;
    LIST_FOR_EACH (each, &shard->timers->on_calendar, struct calendar_timer, link)
        follow_jump(shard, each, went_back);
}

timer_firing calendar_timer_settle(struct shard *shard, struct calendar_timer *self) {
    timer_firing firing = {.is_last = self->rule.repeat == TYD_ONCE};
    if (firing.is_last) return firing;
    self->last_fired = self->next;
    self->next = calendar_next(&self->rule, self->next);
    while (!self->catches_up && self->next <= calendar_now(shard)) {
        bool is_enough = ++firing.missed == MISSED_MAX;
        self->next = calendar_next(&self->rule, is_enough ? calendar_now(shard) : self->next);
    }
    calendar_timer_arm(shard, self);
    return firing;
}

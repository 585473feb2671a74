/* The rules of timers, over a wheel: repeats, chains, groups and pauses. The stand-alone wheel and
 * actors' timers both use this, and differ only in what a firing does: its action. */
#pragma once

#include <tickyard/status.h>

#include "base/heap.h"
#include "base/id.h"
#include "base/map.h"
#include "wheel/wheel.h"

enum { CANCEL_BATCH = 64 };

typedef struct {
    uint64_t core_bits; /* of its ids */
    size_t cancelled_count;
    uint32_t cancelled[CANCEL_BATCH]; /* their ids are stale, and the rest is still to do */
    heap plans;
    map groups; /* to the first of a ring of timers */
    wheel wheel;
} timers;

/* What timers_settle says of a firing. */
typedef struct {
    tyd_time due;
    uint32_t missed;
    uint32_t step;
    bool is_last; /* the caller then ends the timer */
} timer_firing;

/* `self` is zeroed already. */
void timers_init(timers *self, uint32_t core, tyd_duration tick, tyd_time now, size_t timer_size);
void timers_free(timers *self);

/* What is wrong with a step, or NULL. */
static inline const char *timer_step_fault(const timer_step *step, bool is_last) {
    if (step->every < 0) return "`every` is negative";
    if ((unsigned)step->missed > TYD_CATCH_UP) return "`missed` is unknown";
    if (step->every == 0) return step->count > 1 ? "`count` needs `every`" : NULL;
    return is_last || step->count > 0 ? NULL : "it repeats for ever, so no step can follow it";
}

/* Until a step's first firing. */
static inline tyd_duration timer_step_delay(const timer_step *step) {
    return step->after ? step->after : step->every;
}

/* A plan for the caller to fill with steps and actions, then to start or discard. NULL if memory
 * runs out. `action_size` is a multiple of 8. */
timer_plan *timers_plan(timers *self, size_t step_count, size_t action_size);
void timers_discard_plan(timers *self, timer_plan *plan);

static inline void *timer_plan_action(timer_plan *plan, size_t step) {
    return (char *)&plan->steps[plan->step_count] + step * plan->action_size;
}

/* Both start a timer from valid steps, and leave its owner's part to the caller. They return NULL
 * if memory runs out. The plan is theirs either way. */
struct timer *timers_start(timers *self, const timer_step *step, bool is_untallied,
                           uint32_t *index);
struct timer *timers_start_plan(timers *self, timer_plan *plan, uint32_t *index);

static inline tyd_timer timers_id(const timers *self, const struct timer *item, uint32_t index) {
    return (tyd_timer){self->core_bits | handle_id(0, item->generation, index)};
}

static inline struct timer *timers_find(const timers *self, tyd_timer id) {
    return registry_find(&self->wheel.timers, handle_index(id.bits),
                         handle_generation(id.bits ^ self->core_bits));
}

void timers_free_cancelled(timers *self);

/* Ends a timer in any state. It is seldom in the cache, so all that can wait is left for a batch:
 * with less waiting on each miss, the CPU overlaps more of them. */
static ALWAYS_INLINE void timers_cancel(timers *self, struct timer *item, uint32_t index) {
    registry_invalidate(item);
    self->cancelled[self->cancelled_count++] = index;
    if (UNLIKELY(self->cancelled_count == CANCEL_BATCH)) timers_free_cancelled(self);
}

/* When timers_pop next has work, or TYD_FOREVER. */
static inline tyd_time timers_next_deadline(timers *self) {
    timers_free_cancelled(self);
    return wheel_next_deadline(&self->wheel);
}

/* The next timer whose time has come, or NULL. It waits for timers_settle. */
static inline struct timer *timers_pop(timers *self, uint32_t *index, size_t *visits) {
    if (UNLIKELY(self->cancelled_count > 0)) timers_free_cancelled(self);
    struct timer *item = wheel_pop(&self->wheel, index, visits);
    if (item) item->state = TIMER_DUE;
    return item;
}

timer_firing timers_settle_slowly(timers *self, struct timer *item, uint32_t index);

/* Takes a due timer's firing, and arms it for the next. Read the action first. */
static inline timer_firing timers_settle(timers *self, struct timer *item, uint32_t index) {
    if (item->has_plan || item->period != 0) return timers_settle_slowly(self, item, index);
    return (timer_firing){.due = item->due, .is_last = true};
}

void timers_end_slowly(timers *self, struct timer *item, uint32_t index);

/* Ends a timer in any state, at once. It is the quicker way for one that is in the cache. */
static inline void timers_end(timers *self, struct timer *item, uint32_t index) {
    if (item->state == TIMER_ARMED || item->has_plan) {
        timers_end_slowly(self, item, index);
    } else {
        registry_remove(&self->wheel.timers, item, index);
    }
}

/* A paused timer stays paused, with `after` remaining. */
void timers_rearm(timers *self, struct timer *item, uint32_t index, tyd_duration after);

/* Each does nothing to a timer that is that way already. */
void timers_pause(timers *self, struct timer *item);
void timers_resume(timers *self, struct timer *item, uint32_t index);

tyd_duration timers_remaining(const timers *self, const struct timer *item);

/* Calls `visit`, which may end the timer, for each of a group in the order they started. Returns
 * how many there were. */
typedef void timer_visitor(void *context, struct timer *item, uint32_t index);
size_t timers_visit_group(timers *self, uint32_t scope, uint64_t group, timer_visitor *visit,
                          void *context);

/* When a timer fires, and what follows a firing. */
#include "wheel/timers.h"

#include "common/time_math.h"

void timers_init(timers *self, uint32_t core, tyd_duration tick, tyd_time now, size_t timer_size) {
    self->core_bits = handle_id(core, 0, 0);
    wheel_init(&self->wheel, tick, now, timer_size);
}

void timers_free(timers *self) {
    timers_free_cancelled(self);
    for (uint32_t index = 1; index <= self->wheel.timers.highest; index++) {
        struct timer *item = registry_live(&self->wheel.timers, index);
        if (item && item->has_plan) timers_discard_plan(self, item->plan);
    }
    heap_free(&self->plans);
    map_free(&self->groups);
    wheel_free(&self->wheel);
}

static size_t plan_size(size_t step_count, size_t action_size) {
    return sizeof(timer_plan) + step_count * (sizeof(timer_step) + action_size);
}

timer_plan *timers_plan(timers *self, size_t step_count, size_t action_size) {
    timer_plan *plan = heap_take(&self->plans, plan_size(step_count, action_size));
    if (plan) *plan = (timer_plan){.step_count = (uint16_t)step_count, .action_size = action_size};
    return plan;
}

void timers_discard_plan(timers *self, timer_plan *plan) {
    heap_give(&self->plans, plan, plan_size(plan->step_count, plan->action_size));
}

static timer_plan *plan_at(const timers *self, uint32_t index) {
    return wheel_timer(&self->wheel, index)->plan;
}

/* A group is a ring of timers, linked through their plans and found by its key. False if memory
 * runs out. */
static NOINLINE bool group_join(timers *self, timer_plan *plan, uint32_t index) {
    uint32_t first = map_get(&self->groups, plan->scope, plan->group);
    if (!first) {
        plan->group_previous = plan->group_next = index;
        return map_put(&self->groups, plan->scope, plan->group, index);
    }
    plan->group_next = first;
    plan->group_previous = plan_at(self, first)->group_previous;
    plan_at(self, plan->group_previous)->group_next = index;
    plan_at(self, first)->group_previous = index;
    return true;
}

static NOINLINE void group_leave(timers *self, timer_plan *plan, uint32_t index) {
    if (plan->group_next == index) {
        map_remove(&self->groups, plan->scope, plan->group);
        return;
    }
    plan_at(self, plan->group_previous)->group_next = plan->group_next;
    plan_at(self, plan->group_next)->group_previous = plan->group_previous;
    if (map_get(&self->groups, plan->scope, plan->group) == index)
        map_put(&self->groups, plan->scope, plan->group, plan->group_next);
}

static ALWAYS_INLINE void free_timer(timers *self, struct timer *item, uint32_t index) {
    if (item->state == TIMER_ARMED) wheel_remove(&self->wheel, item);
    if (UNLIKELY(item->has_plan)) {
        if (item->plan->group) group_leave(self, item->plan, index);
        timers_discard_plan(self, item->plan);
    }
    registry_recycle(&self->wheel.timers, item, index);
}

NOINLINE void timers_end_slowly(timers *self, struct timer *item, uint32_t index) {
    registry_invalidate(item);
    free_timer(self, item, index);
}

NOINLINE void timers_free_cancelled(timers *self) {
    for (size_t i = 0; i < self->cancelled_count; i++)
        registry_prefetch_run(&self->wheel.timers, self->cancelled[i]);
    for (size_t i = 0; i < self->cancelled_count; i++)
        free_timer(self, wheel_timer(&self->wheel, self->cancelled[i]), self->cancelled[i]);
    self->cancelled_count = 0;
}

/* Even a delay of 0 ends after `start`, so a callback that starts itself again waits for a tick. */
static tyd_time due_after(tyd_time start, tyd_duration delay) {
    return time_after(start, MAX(delay, TYD_NEXT_TICK));
}

static ALWAYS_INLINE void arm(timers *self, struct timer *item, uint32_t index, tyd_time due) {
    item->due = due;
    item->state = TIMER_ARMED;
    wheel_insert(&self->wheel, item, index);
}

static ALWAYS_INLINE void begin_step(timers *self, struct timer *item, uint32_t index,
                                     const timer_step *step, tyd_time start) {
    item->periods_left = step->count;
    item->catches_up = step->missed == TYD_CATCH_UP;
    arm(self, item, index, due_after(start, timer_step_delay(step)));
}

static ALWAYS_INLINE struct timer *allocate(timers *self, uint32_t *index) {
    bool has_room = self->wheel.timers.highest < self->wheel.room;
    if (UNLIKELY(!has_room) && !wheel_make_room(&self->wheel)) return NULL;
    return registry_add(&self->wheel.timers, index);
}

static ALWAYS_INLINE void begin(timers *self, struct timer *item, uint32_t index,
                                const timer_step *step, bool has_plan, bool is_untallied) {
    item->role = 0;
    item->has_plan = has_plan;
    item->is_untallied = is_untallied;
    item->state = TIMER_ARMED;
    begin_step(self, item, index, step, self->wheel.now);
}

struct timer *timers_start(timers *self, const timer_step *step, bool is_untallied,
                           uint32_t *index) {
    struct timer *item = allocate(self, index);
    if (!item) return NULL;
    item->period = step->every;
    begin(self, item, *index, step, false, is_untallied);
    return item;
}

struct timer *timers_start_plan(timers *self, timer_plan *plan, uint32_t *index) {
    struct timer *item = allocate(self, index);
    if (item) item->plan = plan;
    if (!item || (plan->group && !group_join(self, plan, *index))) {
        if (item) registry_remove(&self->wheel.timers, item, *index);
        timers_discard_plan(self, plan);
        return NULL;
    }
    begin(self, item, *index, &plan->steps[0], true, false);
    return item;
}

/* The periods after this one whose ticks have come too. */
static uint64_t periods_missed(const timers *self, const struct timer *item, tyd_duration period) {
    tyd_duration late = (tyd_time)self->wheel.now_tick * self->wheel.tick - item->due;
    if (LIKELY(late < period) || item->catches_up) return 0;
    uint64_t missed = (uint64_t)(late / period);
    return item->periods_left ? MIN(missed, item->periods_left - 1) : missed;
}

NOINLINE timer_firing timers_settle_slowly(timers *self, struct timer *item, uint32_t index) {
    timer_plan *plan = item->has_plan ? item->plan : NULL;
    tyd_duration period = plan ? plan->steps[plan->step].every : item->period;
    timer_firing firing = {.due = item->due, .step = plan ? plan->step : 0};

    if (period > 0) {
        uint64_t missed = periods_missed(self, item, period);
        firing.missed = (uint32_t)MIN(missed, UINT32_MAX);
        firing.due += (tyd_duration)missed * period;
        bool is_endless = item->periods_left == 0;
        if (!is_endless) item->periods_left -= firing.missed + 1;
        if (is_endless || item->periods_left > 0) {
            arm(self, item, index, time_after(firing.due, period));
            return firing;
        }
    }
    firing.is_last = !plan || plan->step + 1 == plan->step_count;
    if (!firing.is_last) begin_step(self, item, index, &plan->steps[++plan->step], firing.due);
    return firing;
}

void timers_rearm(timers *self, struct timer *item, uint32_t index, tyd_duration after) {
    if (item->state == TIMER_PAUSED) {
        item->due = MAX(after, 0);
        return;
    }
    tyd_time due = due_after(self->wheel.now, after);
    if (item->state == TIMER_ARMED) {
        if (due >= item->due) {
            item->due = due;
            return;
        }
        wheel_remove(&self->wheel, item);
    }
    arm(self, item, index, due);
}

tyd_duration timers_remaining(const timers *self, const struct timer *item) {
    if (item->state == TIMER_PAUSED || item->due == TYD_FOREVER) return item->due;
    return MAX(item->due - self->wheel.now, 0);
}

void timers_pause(timers *self, struct timer *item) {
    if (item->state == TIMER_ARMED) wheel_remove(&self->wheel, item);
    item->due = timers_remaining(self, item);
    item->state = TIMER_PAUSED;
}

void timers_resume(timers *self, struct timer *item, uint32_t index) {
    if (item->state == TIMER_PAUSED) arm(self, item, index, due_after(self->wheel.now, item->due));
}

size_t timers_visit_group(timers *self, uint32_t scope, uint64_t group, timer_visitor *visit,
                          void *context) {
    timers_free_cancelled(self);
    uint32_t index = map_get(&self->groups, scope, group);
    if (!index) return 0;
    uint32_t last = plan_at(self, index)->group_previous;
    for (size_t count = 1;; count++) {
        uint32_t next = plan_at(self, index)->group_next;
        visit(context, wheel_timer(&self->wheel, index), index);
        if (index == last) return count;
        index = next;
    }
}

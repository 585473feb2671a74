/* The public wheel: timers whose action is a callback. */
#include <tickyard/wheel.h>

#include "common/defs.h"
#include "wheel/timers.h"

enum { DEFAULT_TIMERS = 16 << 20, MOST_TIMERS = 48 << 20 };

typedef struct {
    struct timer base;
    void *user;
    tyd_wheel_fn *fn; /* unless there is a plan, whose actions are these */
} callback_timer;

struct tyd_wheel {
    uint32_t count;
    uint32_t limit;
    size_t budget;
    bool is_advancing;
    timers timers;
};

tyd_status tyd_wheel_create(const tyd_wheel_def *def, tyd_wheel **made) {
    if (!made) return TYD_INVALID;
    *made = NULL;
    if (!def || def->tick < 0 || def->now < 0 || def->timers > MOST_TIMERS) return TYD_INVALID;

    tyd_wheel *self = calloc(1, sizeof *self);
    if (!self) return TYD_NO_MEMORY;
    self->limit = def->timers ? def->timers : DEFAULT_TIMERS;
    self->budget = def->budget ? def->budget : SIZE_MAX;
    timers_init(&self->timers, 0, def->tick ? def->tick : TYD_MS(1), def->now,
                sizeof(callback_timer));
    *made = self;
    return TYD_OK;
}

void tyd_wheel_destroy(tyd_wheel *self) {
    if (!self) return;
    timers_free(&self->timers);
    free(self);
}

static inline void end(void *context, struct timer *item, uint32_t index) {
    tyd_wheel *self = context;
    self->count--;
    timers_end(&self->timers, item, index);
}

static void fire(tyd_wheel *self, struct timer *item, uint32_t index) {
    const callback_timer *callback = (callback_timer *)item;
    tyd_wheel_fn *fn = callback->fn;
    if (item->has_plan) fn = *(tyd_wheel_fn **)timer_plan_action(item->plan, item->plan->step);

    timer_firing settled = timers_settle(&self->timers, item, index);
    tyd_firing firing = {callback->user,
                         {timers_id(&self->timers, item, index).bits},
                         settled.due,
                         settled.missed,
                         settled.step};
    if (settled.is_last) end(self, item, index);
    fn(self, &firing);
}

size_t tyd_wheel_advance(tyd_wheel *self, tyd_time now) {
    if (!self || self->is_advancing) return 0;
    self->is_advancing = true;
    wheel_set_time(&self->timers.wheel, now);

    size_t fired = 0;
    size_t visits = SIZE_MAX;
    for (; fired < self->budget; fired++) {
        uint32_t index;
        struct timer *item = timers_pop(&self->timers, &index, &visits);
        if (!item) break;
        fire(self, item, index);
    }
    self->is_advancing = false;
    return fired;
}

tyd_time tyd_wheel_now(const tyd_wheel *self) {
    return self ? self->timers.wheel.now : 0;
}

tyd_time tyd_wheel_next_deadline(tyd_wheel *self) {
    return self ? timers_next_deadline(&self->timers) : TYD_FOREVER;
}

static tyd_status fill_plan(timer_plan *plan, const tyd_wheel_timer_def *def) {
    for (size_t i = 0; i < plan->step_count; i++) {
        tyd_wheel_step step = {def->after, def->every, def->count, def->missed, def->fn};
        if (def->steps.count > 0) step = def->steps.items[i];

        plan->steps[i] = (timer_step){step.after, step.every, step.count, step.missed};
        tyd_wheel_fn *fn = step.fn ? step.fn : def->fn;
        if (!fn || timer_step_fault(&plan->steps[i], i + 1 == plan->step_count)) return TYD_INVALID;
        *(tyd_wheel_fn **)timer_plan_action(plan, i) = fn;
    }
    return TYD_OK;
}

static ALWAYS_INLINE tyd_status adopt(tyd_wheel *self, struct timer *item, uint32_t index,
                                      const tyd_wheel_timer_def *def, tyd_wheel_timer *id) {
    callback_timer *callback = (callback_timer *)item;
    callback->user = def->user;
    callback->fn = def->fn;
    self->count++;
    if (id) id->bits = timers_id(&self->timers, item, index).bits;
    return TYD_OK;
}

static NOINLINE tyd_status start_planned(tyd_wheel *self, const tyd_wheel_timer_def *def,
                                         tyd_wheel_timer *id) {
    if (!LIST_IS_SOUND(def->steps) || def->steps.count > TYD_STEPS_MAX) return TYD_INVALID;
    bool has_own_timing = def->after || def->every || def->count || def->missed;
    if (def->steps.count > 0 && has_own_timing) return TYD_INVALID;

    timer_plan *plan = timers_plan(&self->timers, MAX(def->steps.count, 1), sizeof def->fn);
    if (!plan) return TYD_NO_MEMORY;
    plan->group = def->group;
    tyd_status status = fill_plan(plan, def);
    if (status != TYD_OK) {
        timers_discard_plan(&self->timers, plan);
        return status;
    }
    uint32_t index;
    struct timer *item = timers_start_plan(&self->timers, plan, &index);
    return item ? adopt(self, item, index, def, id) : TYD_NO_MEMORY;
}

FLATTEN tyd_status tyd_wheel_start(tyd_wheel *self, const tyd_wheel_timer_def *def,
                                   tyd_wheel_timer *id) {
    if (id) id->bits = 0;
    if (UNLIKELY(!self || !def)) return TYD_INVALID;
    if (UNLIKELY(self->count == self->limit)) return TYD_LIMIT;
    if (UNLIKELY(def->group || def->steps.count)) return start_planned(self, def, id);

    timer_step step = {def->after, def->every, def->count, def->missed};
    if (UNLIKELY(!def->fn || timer_step_fault(&step, true))) return TYD_INVALID;
    uint32_t index;
    struct timer *item = timers_start(&self->timers, &step, false, &index);
    return item ? adopt(self, item, index, def, id) : TYD_NO_MEMORY;
}

static void pause_one(void *context, struct timer *item, uint32_t index) {
    timers_pause(&((tyd_wheel *)context)->timers, item);
}

static void resume_one(void *context, struct timer *item, uint32_t index) {
    timers_resume(&((tyd_wheel *)context)->timers, item, index);
}

static struct timer *find(const tyd_wheel *self, tyd_wheel_timer id) {
    return self ? timers_find(&self->timers, (tyd_timer){id.bits}) : NULL;
}

static tyd_status apply(tyd_wheel *self, tyd_wheel_timer id, timer_visitor *visit) {
    struct timer *item = find(self, id);
    if (!item) return TYD_NOT_FOUND;
    visit(self, item, handle_index(id.bits));
    return TYD_OK;
}

static size_t apply_to_group(tyd_wheel *self, uint64_t group, timer_visitor *visit) {
    return self ? timers_visit_group(&self->timers, 0, group, visit, self) : 0;
}

tyd_status tyd_wheel_cancel(tyd_wheel *self, tyd_wheel_timer id) {
    struct timer *item = find(self, id);
    if (!item) return TYD_NOT_FOUND;
    self->count--;
    timers_cancel(&self->timers, item, handle_index(id.bits));
    return TYD_OK;
}

tyd_status tyd_wheel_pause(tyd_wheel *self, tyd_wheel_timer id) {
    return apply(self, id, pause_one);
}

tyd_status tyd_wheel_resume(tyd_wheel *self, tyd_wheel_timer id) {
    return apply(self, id, resume_one);
}

tyd_status tyd_wheel_rearm(tyd_wheel *self, tyd_wheel_timer id, tyd_duration after) {
    struct timer *item = find(self, id);
    if (!item) return TYD_NOT_FOUND;
    timers_rearm(&self->timers, item, handle_index(id.bits), after);
    return TYD_OK;
}

tyd_status tyd_wheel_remaining(const tyd_wheel *self, tyd_wheel_timer id, tyd_duration *remaining) {
    if (!remaining) return TYD_INVALID;
    const struct timer *item = find(self, id);
    *remaining = item ? timers_remaining(&self->timers, item) : 0;
    return item ? TYD_OK : TYD_NOT_FOUND;
}

size_t tyd_wheel_cancel_group(tyd_wheel *self, uint64_t group) {
    return apply_to_group(self, group, end);
}

size_t tyd_wheel_pause_group(tyd_wheel *self, uint64_t group) {
    return apply_to_group(self, group, pause_one);
}

size_t tyd_wheel_resume_group(tyd_wheel *self, uint64_t group) {
    return apply_to_group(self, group, resume_one);
}

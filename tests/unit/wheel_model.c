/* Drives the wheel and a sorted list with the same seeded operations, and compares every firing. */
#include <criterion/criterion.h>
#include <tickyard/wheel.h>

#include "base/clock.h"
#include "base/random.h"
#include "common/check.h"

enum { TIMERS = 6000, STEPS = 3, GROUPS = 40 };

typedef struct {
    tyd_wheel_timer id;
    tyd_wheel_timer stale_id;
    enum { FREE, ARMED, PAUSED } state;
    tyd_time due; /* or what remains */
    uint64_t tick;
    uint64_t order;
    bool is_untouched; /* as it was started, so its place within a tick is promised */
    uint64_t group;
    tyd_wheel_step steps[STEPS];
    uint32_t step_count, step, left;
} model_timer;

static struct {
    tyd_wheel *wheel;
    random_source random;
    tyd_duration tick;
    tyd_time now;
    int range_bits;
    uint64_t firing_tick, orders, fired;
    size_t population, armed;
    model_timer timers[TIMERS];
    model_timer *sorted[TIMERS];
} m;

/* Criterion reports every passed assertion to its runner, which is too slow here. */
#define EXPECT(condition) \
    if (!(condition)) cr_assert_fail("line %d: %s", __LINE__, #condition)

static uint64_t below(uint64_t bound) {
    return random_below(&m.random, bound);
}

/* Spread over every scale, and often landing on a few shared ticks or beside a level's edge. */
static tyd_duration any_delay(void) {
    uint64_t scale = UINT64_C(1) << below(m.range_bits);
    int64_t now_tick = m.now / m.tick;
    switch (below(8)) {
    case 0: return (tyd_duration)below(3) - 1;
    case 1:
    case 2:
    case 3: return ((now_tick / scale + 1 + below(2)) * scale + below(3) - 1) * m.tick - m.now;
    default: return below(scale * m.tick) + 1;
    }
}

static size_t position_of(const model_timer *t) {
    size_t low = 0;
    for (size_t high = m.armed; low < high;) {
        const model_timer *mid = m.sorted[(low + high) / 2];
        if (mid->tick < t->tick || (mid->tick == t->tick && mid->order < t->order)) {
            low = (low + high) / 2 + 1;
        } else {
            high = (low + high) / 2;
        }
    }
    return low;
}

static void arm(model_timer *t, tyd_time due) {
    t->state = ARMED;
    t->due = due;
    t->tick = MAX(((uint64_t)due + m.tick - 1) / m.tick, m.firing_tick);
    t->order = m.orders++;
    t->is_untouched = false;
    size_t at = position_of(t);
    memmove(&m.sorted[at + 1], &m.sorted[at], (m.armed++ - at) * sizeof(void *));
    m.sorted[at] = t;
}

static void disarm(model_timer *t) {
    if (t->state != ARMED) return;
    size_t at = position_of(t);
    memmove(&m.sorted[at], &m.sorted[at + 1], (--m.armed - at) * sizeof(void *));
}

static void end(model_timer *t) {
    disarm(t);
    t->state = FREE;
    t->stale_id = t->id;
}

static void pause_timer(model_timer *t) {
    if (t->state != ARMED) return;
    disarm(t);
    t->due = MAX(t->due - m.now, 0);
    t->state = PAUSED;
}

static void resume_timer(model_timer *t) {
    if (t->state == PAUSED) arm(t, m.now + MAX(t->due, 1));
}

static void begin_step(model_timer *t, tyd_time from) {
    const tyd_wheel_step *step = &t->steps[t->step];
    t->left = step->count;
    arm(t, from + MAX(step->after ? step->after : step->every, 1));
}

static void operate(void);

static void on_fire(tyd_wheel *wheel, const tyd_firing *firing) {
    model_timer *t = firing->user;
    EXPECT(t->state == ARMED && t->id.bits == firing->timer.bits && firing->step == t->step);
    EXPECT(t->tick == m.sorted[0]->tick && t->tick * m.tick <= (uint64_t)m.now);
    for (size_t i = 0; t->is_untouched && m.sorted[i] != t; i++) EXPECT(!m.sorted[i]->is_untouched);
    m.firing_tick = t->tick;
    m.fired++;

    const tyd_wheel_step *step = &t->steps[t->step];
    uint64_t missed = 0;
    if (step->every && step->missed == TYD_SKIP) {
        missed = (m.now / m.tick * m.tick - t->due) / step->every;
        if (step->count) missed = MIN(missed, t->left - 1);
    }
    tyd_time due = t->due + missed * step->every;
    EXPECT(firing->missed == MIN(missed, UINT32_MAX) && firing->due == due);

    end(t);
    if (step->every && (!step->count || (t->left -= missed + 1) > 0)) {
        arm(t, due + step->every);
    } else if (++t->step < t->step_count) {
        begin_step(t, due);
    }
    if (t->state == ARMED) t->stale_id.bits = 0;
    if (below(4) == 0) operate();
}

static tyd_wheel_step any_step(bool may_be_endless) {
    tyd_wheel_step step = {.after = below(4) ? any_delay() : 0};
    if (below(4) != 0) return step;
    tyd_duration every = any_delay();
    step.every = MAX(every, 1);
    step.count = may_be_endless && below(8) == 0 ? 0 : 1 + below(5);
    step.missed = step.count && below(2) ? TYD_CATCH_UP : TYD_SKIP;
    return step;
}

static void start(model_timer *t) {
    t->step = 0;
    t->step_count = below(6) ? 1 : 1 + below(STEPS);
    t->group = below(4) ? 0 : 1 + below(GROUPS);
    for (uint32_t i = 0; i < t->step_count; i++) t->steps[i] = any_step(i + 1 == t->step_count);

    const tyd_wheel_step *first = t->steps;
    tyd_wheel_timer_def def = {.fn = on_fire, .user = t, .group = t->group};
    if (t->step_count > 1) {
        def.steps.items = t->steps;
        def.steps.count = t->step_count;
    } else {
        def.after = first->after;
        def.every = first->every;
        def.count = first->count;
        def.missed = first->missed;
    }
    EXPECT(tyd_wheel_start(m.wheel, &def, &t->id) == TYD_OK);
    begin_step(t, m.now);
    t->is_untouched = true;
}

static void operate_on_group(void) {
    static const struct {
        size_t (*real)(tyd_wheel *, uint64_t);
        void (*model)(model_timer *);
    } actions[] = {{tyd_wheel_cancel_group, end},
                   {tyd_wheel_pause_group, pause_timer},
                   {tyd_wheel_resume_group, resume_timer}};
    size_t action = below(COUNT_OF(actions));
    uint64_t group = 1 + below(GROUPS);
    size_t members = 0;
    for (model_timer *t = m.timers; t < m.timers + m.population; t++) {
        if (t->state == FREE || t->group != group) continue;
        actions[action].model(t);
        members++;
    }
    EXPECT(actions[action].real(m.wheel, group) == members);
}

static void rearm(model_timer *t) {
    tyd_duration after = any_delay();
    EXPECT(tyd_wheel_rearm(m.wheel, t->id, after) == TYD_OK);
    if (t->state == PAUSED) {
        t->due = MAX(after, 0);
        return;
    }
    disarm(t);
    arm(t, m.now + MAX(after, 1));
}

static void operate(void) {
    model_timer *t = &m.timers[below(m.population)];
    EXPECT(tyd_wheel_cancel(m.wheel, t->stale_id) == TYD_NOT_FOUND);
    if (t->state == FREE) {
        start(t);
        return;
    }
    tyd_duration remaining;
    EXPECT(tyd_wheel_remaining(m.wheel, t->id, &remaining) == TYD_OK);
    EXPECT(remaining == (t->state == PAUSED ? t->due : MAX(t->due - m.now, 0)));

    uint64_t choice = below(1000);
    if (choice < 400) {
        EXPECT(tyd_wheel_cancel(m.wheel, t->id) == TYD_OK);
        end(t);
    } else if (choice < 700) {
        rearm(t);
    } else if (choice < 800) {
        EXPECT(tyd_wheel_pause(m.wheel, t->id) == TYD_OK);
        pause_timer(t);
    } else if (choice < 995) {
        EXPECT(tyd_wheel_resume(m.wheel, t->id) == TYD_OK);
        resume_timer(t);
    } else {
        operate_on_group();
    }
}

static void advance(uint32_t budget) {
    tyd_time next = m.armed ? (tyd_time)m.sorted[0]->tick * m.tick : TYD_FOREVER;
    tyd_time deadline = below(2) ? tyd_wheel_next_deadline(m.wheel) : next;
    EXPECT(deadline <= next);
    /* It is exact unless a slot is crowded, or leftovers have to be moved first. */
    if (m.population <= 20 && next > m.now) EXPECT(deadline == next);

    uint64_t choice = below(100);
    if (choice < 30 && deadline != TYD_FOREVER) {
        m.now = MAX(m.now, deadline);
    } else {
        m.now += below((choice < 98 ? 4 : UINT64_C(1) << below(m.range_bits)) * m.tick);
    }
    uint64_t before = m.fired;
    size_t fired = tyd_wheel_advance(m.wheel, m.now);
    EXPECT(fired == m.fired - before && (!budget || fired <= budget));
    if (m.armed && (!budget || fired < budget))
        EXPECT(m.sorted[0]->tick * m.tick > (uint64_t)m.now);
}

static void run(uint64_t seed) {
    static const tyd_duration ticks[] = {1, 7, TYD_MS(1), TYD_MS(10)};
    memset(&m, 0, sizeof m);
    m.random.state = seed;
    m.tick = ticks[seed % 4];
    m.population = (size_t[]){20, 500, TIMERS}[seed % 3];
    m.range_bits = m.tick < 10 ? 10 + below(38) : 10 + below(18);
    m.now = below(UINT64_C(1) << 58);
    uint32_t budget = seed % 5 == 0 ? 1 + below(50) : 0;
    tyd_wheel_def def = {.tick = m.tick, .now = m.now, .budget = budget};
    EXPECT(tyd_wheel_create(&def, &m.wheel) == TYD_OK);

    uint64_t advance_one_in = 2 + below(below(2) ? 10 : 400);
    for (int i = 0; i < 50000; i++) {
        operate();
        if (below(advance_one_in) == 0) advance(budget);
    }
    tyd_wheel_destroy(m.wheel);
}

Test(wheel, agrees_with_a_sorted_list_over_three_million_operations) {
    uint64_t fired = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        run(seed);
        fired += m.fired;
    }
    cr_assert_gt(fired, 500000, "only %lu firings were compared", fired);
}

/* The stand-alone wheel, on cases that timer code is known to get wrong. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <tickyard/wheel.h>

#include "common/check.h"

static tyd_wheel *wheel;
static struct {
    tyd_time at;
    tyd_firing firing;
} fired[2000];
static size_t count;

static void record(tyd_wheel *self, const tyd_firing *firing) {
    if (count < COUNT_OF(fired)) {
        fired[count].at = tyd_wheel_now(self);
        fired[count].firing = *firing;
    }
    count++;
}

static void create(tyd_wheel_def def) {
    tyd_wheel_destroy(wheel);
    count = 0;
    cr_assert_eq(tyd_wheel_create(&def, &wheel), TYD_OK);
}

static void set_up(void) {
    create((tyd_wheel_def){0});
}

static void tear_down(void) {
    tyd_wheel_destroy(wheel);
}

TestSuite(wheel_alone, .init = set_up, .fini = tear_down);

static tyd_wheel_timer start(tyd_wheel_timer_def def) {
    if (!def.fn) def.fn = record;
    tyd_wheel_timer timer;
    if (tyd_wheel_start(wheel, &def, &timer) != TYD_OK) cr_assert_fail("the timer was refused");
    return timer;
}
#define START(...) start((tyd_wheel_timer_def){__VA_ARGS__})

/* As a reactor would: sleeps to each deadline. Returns the wake-ups. */
static size_t run_until(tyd_time end) {
    size_t wakeups = 0;
    for (tyd_time next; (next = tyd_wheel_next_deadline(wheel)) <= end; wakeups++) {
        tyd_wheel_advance(wheel, next);
    }
    tyd_wheel_advance(wheel, end);
    return wakeups;
}

static void expect_times(const int64_t *ms, size_t expected) {
    cr_assert_eq(count, expected, "%zu firings, not %zu", count, expected);
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(fired[i].at, TYD_MS(ms[i]), "firing %zu came at %ld ns", i, fired[i].at);
    }
}
#define EXPECT_MS(...) expect_times((int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

Test(wheel_alone, a_coarse_tick_fires_whole_delays_exactly) {
    create((tyd_wheel_def){.tick = TYD_MS(10)});
    START(.after = TYD_MS(3000));
    START(.after = TYD_MS(640));
    START(.after = TYD_MS(1000));
    cr_assert_eq(run_until(TYD_SEC(10)), 3);
    EXPECT_MS(640, 1000, 3000);
}

Test(wheel_alone, delays_beside_the_edge_of_every_level_are_exact) {
    for (tyd_time origin = 0; origin < 1000; origin += 255) {
        create((tyd_wheel_def){.tick = 1, .now = origin});
        for (int bit = 2; bit < 63; bit++) {
            for (int side = -1; side <= 1; side++) START(.after = (INT64_C(1) << bit) + side);
        }
        run_until(TYD_FOREVER - 1);
        cr_assert_eq(count, 61 * 3);
        for (size_t i = 0; i < count; i++) {
            cr_assert_eq(fired[i].at, origin + (INT64_C(4) << i / 3) + (int64_t)(i % 3) - 1);
        }
    }
}

Test(wheel_alone, long_delays_are_exact_and_cost_one_wakeup_each) {
    START(.after = TYD_SEC(90));
    START(.after = TYD_DAYS(30));
    START(.after = TYD_DAYS(3650));
    cr_assert_eq(run_until(TYD_DAYS(4000)), 3);
    EXPECT_MS(90000, INT64_C(30) * 86400000, INT64_C(3650) * 86400000);
}

Test(wheel_alone, the_largest_delay_never_fires_and_holds_nothing_up) {
    create((tyd_wheel_def){.now = TYD_SEC(5)});
    tyd_wheel_timer never = START(.after = TYD_FOREVER);
    START(.after = TYD_MS(1));
    run_until(TYD_SEC(6));
    cr_assert_eq(tyd_wheel_next_deadline(wheel), TYD_FOREVER);
    tyd_wheel_advance(wheel, TYD_FOREVER);
    EXPECT_MS(5001);
    cr_assert_eq(tyd_wheel_cancel(wheel, never), TYD_OK);
}

static void start_again_at_once(tyd_wheel *self, const tyd_firing *firing) {
    record(self, firing);
    START(.fn = start_again_at_once);
}

Test(wheel_alone, no_delay_means_the_next_tick_even_from_a_callback) {
    START(.after = -TYD_SEC(1));
    START(.fn = start_again_at_once);
    cr_assert_eq(tyd_wheel_advance(wheel, 0), 0);
    cr_assert_eq(tyd_wheel_advance(wheel, TYD_MS(1)), 2);
    cr_assert_eq(tyd_wheel_advance(wheel, TYD_SEC(1)), 1);
}

Test(wheel_alone, a_period_that_is_no_multiple_of_the_tick_does_not_drift) {
    create((tyd_wheel_def){.tick = TYD_MS(10)});
    START(.every = TYD_MS(16), .count = 1000);
    run_until(TYD_SEC(20));
    cr_assert_eq(count, 1000);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(fired[i].at, TYD_MS((16 * (i + 1) + 9) / 10 * 10));
}

Test(wheel_alone, a_budget_leaves_the_rest_for_the_next_advance_in_order) {
    create((tyd_wheel_def){.budget = 400});
    for (uintptr_t i = 0; i < 1000; i++) START(.after = TYD_SEC(70), .user = (void *)i);
    cr_assert_eq(tyd_wheel_advance(wheel, TYD_SEC(80)), 400);
    cr_assert_leq(tyd_wheel_next_deadline(wheel), TYD_SEC(80));
    cr_assert_eq(tyd_wheel_advance(wheel, 0), 400);
    cr_assert_eq(tyd_wheel_advance(wheel, TYD_SEC(80)), 200);
    for (uintptr_t i = 0; i < 1000; i++) cr_assert_eq(fired[i].firing.user, (void *)i);
}

Test(wheel_alone, timers_for_one_tick_keep_their_order_while_their_slot_drains) {
    uintptr_t started = 0;
    for (tyd_time now = 0; now < TYD_MS(140000); now += TYD_MS(now < TYD_MS(139000) ? 211 : 1)) {
        tyd_wheel_advance(wheel, now);
        START(.after = TYD_MS(140000) - now, .user = (void *)started++);
    }
    run_until(TYD_MS(140000));
    cr_assert_eq(count, started);
    for (uintptr_t i = 0; i < started; i++) cr_assert_eq(fired[i].firing.user, (void *)i);
}

Test(wheel_alone, a_stale_id_is_not_found_and_spares_the_slots_new_timer) {
    tyd_wheel_timer old = START(.after = TYD_MS(5));
    cr_assert_eq(tyd_wheel_cancel(wheel, old), TYD_OK);
    cr_assert_eq(tyd_wheel_cancel(wheel, old), TYD_NOT_FOUND);
    START(.after = TYD_MS(7));
    cr_assert_eq(tyd_wheel_cancel(wheel, old), TYD_NOT_FOUND);
    cr_assert_eq(tyd_wheel_rearm(wheel, old, 1), TYD_NOT_FOUND);
    cr_assert_eq(tyd_wheel_cancel(wheel, (tyd_wheel_timer){0}), TYD_NOT_FOUND);
    cr_assert_eq(tyd_wheel_cancel(wheel, (tyd_wheel_timer){UINT64_MAX}), TYD_NOT_FOUND);
    cr_assert_eq(run_until(TYD_SEC(1)), 1);
    EXPECT_MS(7);
}

static long resident_kib(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * 4;
}

Test(wheel_alone, ten_million_starts_and_cancels_leave_memory_flat) {
    START(.after = TYD_HOURS(1));
    long before = 0;
    for (int i = 0; i < 10000000; i++) {
        if (i == 100000) before = resident_kib();
        tyd_wheel_cancel(wheel, START(.after = TYD_HOURS(1)));
    }
    cr_assert_lt(resident_kib() - before, 512);
}

/* Their entries die while the timer stays, so only a visit to it tells. */
Test(wheel_alone, ten_million_pauses_leave_memory_flat) {
    tyd_wheel_timer timer = START(.after = TYD_HOURS(1));
    long before = 0;
    for (int i = 0; i < 10000000; i++) {
        if (i == 100000) before = resident_kib();
        tyd_wheel_pause(wheel, timer);
        tyd_wheel_resume(wheel, timer);
    }
    cr_assert_lt(resident_kib() - before, 512);
}

Test(wheel_alone, the_few_that_are_left_of_a_crowd_keep_their_order_and_alone_wake_it) {
    enum { CROWD = 100000, ONE_IN = 100, TICKS = 10, SCATTER = 7919 };
    static tyd_wheel_timer crowd[CROWD];
    for (size_t i = 0; i < CROWD; i++)
        crowd[i] = START(.after = TYD_SEC(1 + i / (CROWD / TICKS)), .user = &crowd[i]);
    for (size_t i = 0; i < CROWD; i++) {
        size_t victim = i * SCATTER % CROWD;
        if (victim % ONE_IN) tyd_wheel_cancel(wheel, crowd[victim]);
    }
    cr_assert_leq(run_until(TYD_SEC(TICKS)), 2 * TICKS);
    cr_assert_eq(count, CROWD / ONE_IN);
    for (size_t i = 0; i < count; i++) cr_assert_eq(fired[i].firing.user, &crowd[i * ONE_IN]);
}

Test(wheel_alone, bad_definitions_and_the_limit_are_refused) {
    create((tyd_wheel_def){.timers = 1});
    const tyd_wheel_timer_def bad[] = {
        {.after = 1},
        {.fn = record, .every = -1},
        {.fn = record, .count = 2},
        {.fn = record, .every = 1, .missed = 2},
        {.fn = record, .group = 1, .every = -1},
        {.fn = record, .after = 1, .steps = TYD_WHEEL_STEPS({.after = 1})},
        {.steps = TYD_WHEEL_STEPS({.after = 1, .fn = record}, {.after = 1})},
        {.fn = record, .group = 1, .steps = TYD_WHEEL_STEPS({.every = 1}, {.after = 1})},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        tyd_wheel_timer timer = {1};
        cr_assert_eq(tyd_wheel_start(wheel, &bad[i], &timer), TYD_INVALID, "definition %zu", i);
        cr_assert_eq(timer.bits, 0);
    }
    cr_assert_eq(tyd_wheel_start(wheel, NULL, NULL), TYD_INVALID);
    cr_assert_eq(tyd_wheel_cancel_group(wheel, 1), 0);
    START(.after = 1);
    cr_assert_eq(tyd_wheel_start(wheel, &(tyd_wheel_timer_def){.fn = record}, NULL), TYD_LIMIT);
}

/* Actors' timers, in virtual time. */
#include "stage.h"

TestSuite(timers, .fini = close_stage);

Test(timers, a_firing_carries_its_id_and_a_body_of_any_allowed_size) {
    OPEN_STAGE();
    const int64_t body[5] = {11};
    tyd_timer ids[2] = {0};
    AS(stage.director) {
        ids[0] = START(.after = TYD_MS(3), .body = {body, 16});
        ids[1] = START(.after = TYD_MS(3), .body = {body, TYD_TIMER_BODY_MAX});
        tyd_timer_def large = {.opcode = OP_NOTE, .body = {body, TYD_TIMER_BODY_MAX + 1}};
        EXPECT(tyd_timer_start(ctx, &large, NULL), TYD_BAD_SIZE);
    }
    advance_ms(10);
    EXPECT_JOURNAL({3, OP_NOTE, 11}, {3, OP_NOTE, 11});
    for (int i = 0; i < 2; i++) {
        EXPECT(stage.journal[i].msg.timer.bits, ids[i].bits);
        EXPECT(stage.journal[i].msg.body.size, 16 << i);
    }
}

static void take_30_ms(tyd_ctx *ctx, const entry *last) {
    tyd_sim_spend(stage.sim, TYD_MS(30));
}

Test(timers, a_slow_handler_does_not_make_a_repeat_drift) {
    OPEN_STAGE();
    stage.hook = take_30_ms;
    AS(stage.director) START(.every = TYD_MS(100));
    advance_ms(350);
    EXPECT_JOURNAL(AT(100), AT(200), AT(300));
}

static void stall_from_150_to_520(tyd_missed_policy missed) {
    OPEN_STAGE();
    AS(stage.director) START(.every = TYD_MS(100), .missed = missed);
    advance_ms(150);
    tyd_sim_stall(stage.sim, 0, TYD_MS(370));
    advance_ms(500);
}

Test(timers, after_a_stall_a_repeat_fires_once_and_says_what_it_missed) {
    stall_from_150_to_520(TYD_SKIP);
    EXPECT_JOURNAL(AT(100), AT(520), AT(600));
    EXPECT(stage.journal[1].msg.missed, 3);
    EXPECT(metric("timers_missed"), 3);
}

Test(timers, after_a_stall_a_repeat_can_catch_up) {
    stall_from_150_to_520(TYD_CATCH_UP);
    EXPECT_JOURNAL(AT(100), AT(520), AT(520), AT(520), AT(520), AT(600));
}

Test(timers, a_repeat_has_a_count_and_a_first_firing_of_its_own) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.every = TYD_SEC(1), .count = 3);
        START(.every = TYD_SEC(1), .count = 3, .after = TYD_MS(500));
    }
    advance_ms(10000);
    EXPECT_JOURNAL(AT(500), AT(1000), AT(1500), AT(2000), AT(2500), AT(3000));
    EXPECT(metric("timers"), 0);
    EXPECT(metric("timers_fired"), 6);
}

static tyd_timer victim;

static void cancel_victim(tyd_ctx *ctx, const entry *last) {
    OK(tyd_timer_cancel(ctx, victim));
    EXPECT(tyd_timer_cancel(ctx, victim), TYD_NOT_FOUND);
}

Test(timers, one_cancelled_from_its_own_handler_does_not_fire_again) {
    OPEN_STAGE();
    stage.hook = cancel_victim;
    AS(stage.director) victim = START(.every = TYD_MS(5));
    advance_ms(100);
    EXPECT_JOURNAL(AT(5));
}

Test(timers, one_cancelled_while_queued_behind_another_of_its_tick_does_not_fire) {
    OPEN_STAGE();
    stage.hook = cancel_victim;
    AS(stage.director) {
        START(.after = TYD_MS(5), .body = NUMBER(1));
        victim = START(.after = TYD_MS(5), .body = NUMBER(2));
    }
    advance_ms(100);
    EXPECT_JOURNAL({5, OP_NOTE, 1});
    EXPECT(metric("timers_cancelled"), 1);
}

static void postpone_victim(tyd_ctx *ctx, const entry *last) {
    if (last->value == 1) OK(tyd_timer_rearm(ctx, victim, TYD_MS(20)));
}

Test(timers, one_rearmed_while_queued_fires_only_at_its_new_time) {
    OPEN_STAGE();
    stage.hook = postpone_victim;
    AS(stage.director) {
        START(.after = TYD_MS(5), .body = NUMBER(1));
        victim = START(.after = TYD_MS(5), .body = NUMBER(2));
    }
    advance_ms(100);
    EXPECT_JOURNAL({5, OP_NOTE, 1}, {25, OP_NOTE, 2});
}

Test(timers, only_its_own_actor_can_change_a_timer) {
    OPEN_STAGE(.cores = 2);
    AS(stage.director) victim = START(.after = TYD_MS(5));
    for (uint32_t core = 0; core < 2; core++) {
        AS(PUPPET(core)) {
            START(.after = TYD_MS(6));
            EXPECT(tyd_timer_cancel(ctx, victim), TYD_NOT_FOUND);
        }
    }
    advance_ms(10);
    EXPECT_JOURNAL(AT(5), AT(6), AT(6));
}

Test(timers, a_short_one_wakes_a_core_that_sleeps_toward_a_long_one) {
    OPEN_STAGE();
    AS(stage.director) START(.after = TYD_HOURS(1));
    advance_ms(1000);
    AS(stage.director) START(.after = TYD_MS(10));
    advance_ms(1000);
    EXPECT_JOURNAL(AT(1010));
}

static tyd_sim_client *pinger;
static size_t fired, fired_before_pong;

static void ping_during_burst(tyd_ctx *ctx, const entry *last) {
    stage.entries = 0;
    tyd_frame frame = {.opcode = 1, .request = 1};
    if (++fired == 1) OK(tyd_sim_send(pinger, frame));
    if (!fired_before_pong && tyd_sim_receive(pinger, &frame) == TYD_OK) fired_before_pong = fired;
}

Test(timers, a_ping_is_answered_amid_a_million_due_in_one_tick) {
    OPEN_STAGE();
    OK(tyd_sim_connect(stage.sim, &pinger));
    stage.hook = ping_during_burst;
    AS(stage.director) {
        for (int i = 0; i < 1000000; i++) START(.after = TYD_SEC(1));
    }
    advance_ms(1000);
    EXPECT(fired, 1000000);
    cr_assert(fired_before_pong > 0 && fired_before_pong < 10000);
}

Test(timers, delays_of_any_length_are_exact_and_the_longest_never_fires) {
    OPEN_STAGE(.limits = &(tyd_limits){.tick = TYD_MS(10)});
    const int64_t day = 86400000;
    const int64_t delays[] = {
        INT64_MAX / 1000000, 3650 * day, 30 * day, 90000, 3000, 1000, 640, -5};
    AS(stage.director) {
        START(.after = TYD_FOREVER);
        for (size_t i = 0; i < 8; i++) START(.after = TYD_MS(delays[i]));
    }
    tyd_sim_advance(stage.sim, TYD_DAYS(200 * 365));
    EXPECT_JOURNAL(AT(10), AT(640), AT(1000), AT(3000), AT(90000), AT(30 * day), AT(3650 * day));
    EXPECT(metric("timers"), 2);
}

static void start_again_at_once(tyd_ctx *ctx, const entry *last) {
    START(.after = 0);
}

Test(timers, one_that_starts_again_with_no_delay_waits_a_tick_and_lets_clients_be_served) {
    OPEN_STAGE();
    OK(tyd_sim_connect(stage.sim, &pinger));
    stage.hook = start_again_at_once;
    AS(stage.director) START(.after = 0);
    advance_ms(2);
    tyd_frame frame = {.opcode = 1, .request = 1};
    OK(tyd_sim_send(pinger, frame));
    advance_ms(1);
    OK(tyd_sim_receive(pinger, &frame));
    EXPECT_JOURNAL(AT(1), AT(2), AT(3));
}

Test(timers, a_paused_one_keeps_the_time_that_remains) {
    OPEN_STAGE();
    AS(stage.director) victim = START(.after = TYD_SEC(10));
    advance_ms(4000);
    for (int i = 0; i < 3; i++) {
        AS(stage.director) {
            tyd_duration remaining;
            OK(tyd_timer_pause(ctx, victim));
            OK(tyd_timer_remaining(ctx, victim, &remaining));
            EXPECT(remaining, TYD_SEC(6));
        }
        advance_ms(32000);
    }
    AS(stage.director) OK(tyd_timer_resume(ctx, victim));
    advance_ms(100000);
    EXPECT_JOURNAL(AT(106000));
    AS(stage.director) EXPECT(tyd_timer_remaining(ctx, victim, &(tyd_duration){0}), TYD_NOT_FOUND);
}

Test(timers, bad_definitions_and_the_limit_are_refused) {
    OPEN_STAGE(.limits = &(tyd_limits){.timers = 1});
    AS(stage.director) {
        EXPECT(tyd_timer_start(ctx, NULL, NULL), TYD_INVALID);
        EXPECT(tyd_timer_start(ctx, &(tyd_timer_def){.opcode = 1999}, NULL), TYD_UNKNOWN_OPCODE);
        EXPECT(tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_NUMBER}, NULL), TYD_BAD_SIZE);
        EXPECT(tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_NOTE, .every = -1}, NULL),
               TYD_INVALID);
        START(.after = 1);
        EXPECT(tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_NOTE}, NULL), TYD_LIMIT);
    }
    EXPECT(metric("timers"), 1);
    EXPECT(metric("limit_timers"), 1);
}

static void stay_busy(tyd_ctx *ctx, const entry *last) {
    stage.entries = 0;
    if (last->opcode != OP_NUMBER || tyd_now(ctx) > TYD_SEC(2)) return;
    tyd_sim_spend(stage.sim, TYD_MS(1));
    OK(tyd_send(ctx, tyd_self(ctx), OP_NUMBER, NUMBER(0)));
}

Test(timers, an_actor_that_is_always_busy_does_not_starve_them) {
    OPEN_STAGE();
    tyd_actor busy = PUPPET(0);
    AS(stage.director) {
        for (int i = 0; i < 10000; i++) START(.every = TYD_MS(100), .count = 20);
    }
    stage.hook = stay_busy;
    OK(tyd_post(stage.runtime, busy, OP_NUMBER, NUMBER(0)));
    advance_ms(3000);
    EXPECT(metric("timers_fired"), 200000);
}

Test(timers, the_clock_keeps_up_with_slow_handlers_after_a_burst_of_quick_ones) {
    OPEN_STAGE();
    AS(stage.director) {
        for (int i = 0; i < 900; i++) OK(tyd_send(ctx, stage.director, OP_NOTE, TYD_NO_BODY));
    }
    stage.entries = 0;
    stage.hook = take_30_ms;
    for (int i = 0; i < 3; i++) OK(tyd_post(stage.runtime, stage.director, OP_NOTE, TYD_NO_BODY));
    advance_ms(100);
    EXPECT_JOURNAL(AT(0), AT(30), AT(60));
}

Test(timers, a_prefetch_may_be_of_the_last_addresses) {
    OPEN_STAGE();
    tyd_actor actors[] = {PUPPET(0), PUPPET(0)};
    for (size_t i = 0; i < 2; i++) {
        AS(actors[i]) START(.after = TYD_MS(1), .body = NUMBER(-100), .prefetch = 64);
    }
    advance_ms(5);
    EXPECT_JOURNAL({1, OP_NOTE, -100}, {1, OP_NOTE, -100});
}

Test(timers, a_prefetch_is_only_a_hint) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.after = TYD_MS(1), .prefetch = 64);
        START(.after = TYD_MS(2), .body = NUMBER(7), .prefetch = SIZE_MAX);
    }
    advance_ms(5);
    EXPECT_JOURNAL(AT(1), {2, OP_NOTE, 7});
    EXPECT(stage.journal[1].msg.body.size, 8);
}

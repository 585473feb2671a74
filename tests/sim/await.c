/* Handlers that wait, in virtual time. */
#include "stage.h"

TestSuite(await, .fini = close_stage);

/* Who the scripts talk to. */
static tyd_actor a, b, c;
static tyd_duration patience;

static tyd_status call_b_twice(tyd_ctx *ctx) {
    const int64_t large[12] = {20};
    tyd_bytes first, second;
    OK(tyd_call(ctx, b, OP_DOZE, NUMBER(10), &first));
    OK(tyd_call(ctx, b, OP_DOZE, TYD_BODY(large), &second));
    EXPECT(second.size, sizeof large);
    return say(ctx, *(const int64_t *)first.data + *(const int64_t *)second.data);
}

Test(await, calls_read_top_to_bottom_and_what_comes_meanwhile_waits_for_the_handler) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        a = PUPPET(0), b = PUPPET(core), c = PUPPET(0);
        AS(a) START(.after = TYD_MS(5), .body = NUMBER(2));
        RUN(a, call_b_twice);
        post(a, OP_NOTE, 1);
        post(c, OP_NOTE, 3);
        advance_ms(100);
        EXPECT_JOURNAL({0, OP_NOTE, 3}, {10, OP_DOZE, 10}, {30, OP_DOZE, 20}, {30, SAID, 30},
                       {30, OP_NOTE, 1}, {30, OP_NOTE, 2});
        EXPECT(metric("awaits"), 0);
    }
}

static tyd_status call_in_every_wrong_way(tyd_ctx *ctx) {
    tyd_bytes reply = NUMBER(1);
    EXPECT(tyd_call(ctx, b, OP_FAIL, NUMBER(1234), &reply), 1234);
    EXPECT(reply.size, 0);
    EXPECT(tyd_call(ctx, b, OP_NOTE, TYD_NO_BODY, NULL), TYD_NO_REPLY);
    EXPECT(tyd_call(ctx, b, 1999, TYD_NO_BODY, NULL), TYD_UNKNOWN_OPCODE);
    EXPECT(tyd_call(ctx, b, OP_NUMBER, TYD_NO_BODY, NULL), TYD_BAD_SIZE);
    EXPECT(tyd_call(ctx, (tyd_actor){0}, OP_NOTE, TYD_NO_BODY, NULL), TYD_NOT_FOUND);
    EXPECT(tyd_call(ctx, (tyd_actor){UINT64_MAX}, OP_NOTE, TYD_NO_BODY, NULL), TYD_NOT_FOUND);
    EXPECT(tyd_call_within(ctx, b, OP_NOTE, TYD_NO_BODY, -1, NULL), TYD_INVALID);
    EXPECT(tyd_call_within(ctx, b, OP_DOZE, NUMBER(30), TYD_MS(10), NULL), TYD_TIMEOUT);
    /* The late reply to that must not be taken for this one's. */
    OK(tyd_call(ctx, b, OP_ECHO, NUMBER(7), &reply));
    EXPECT(*(const int64_t *)reply.data, 7);
    EXPECT(tyd_call(ctx, b, OP_KEEP, TYD_NO_BODY, NULL), TYD_TIMEOUT);
    OK(tyd_send(ctx, b, OP_DIE, NUMBER(1)));
    EXPECT(tyd_call(ctx, b, OP_ECHO, TYD_NO_BODY, NULL), TYD_STOPPED);
    stage.entries = 0;
    return say(ctx, 0);
}

Test(await, a_call_ends_once_in_each_way) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        b = PUPPET(core);
        RUN(stage.director, call_in_every_wrong_way);
        advance_ms(10000);
        EXPECT_JOURNAL({5030, SAID, 0});
        EXPECT(metric("request_timeouts"), 2);
        EXPECT(metric("late_replies"), 2);
    }
}

Test(await, an_unmarked_handler_is_told_how_to_fix_it) {
    open_logged_stage((tyd_sim_def){0});
    AS(stage.director) {
        EXPECT(tyd_sleep(ctx, 1), TYD_CANNOT_AWAIT);
        EXPECT(tyd_call(ctx, stage.director, OP_NOTE, TYD_NO_BODY, NULL), TYD_CANNOT_AWAIT);
        EXPECT(tyd_work_call(ctx, "twice", NUMBER(1), 0, NULL), TYD_CANNOT_AWAIT);
        EXPECT(tyd_drain_all(ctx, 0), TYD_CANNOT_AWAIT);
    }
    expect_log("opcode 1000 of director");
    expect_log("mark its handler `.awaits = true`");
}

static tyd_status ask_for_doze(tyd_ctx *ctx) {
    START(.after = TYD_MS(1), .opcode = OP_DOZE, .body = NUMBER(10));
    return tyd_ask(ctx, &(tyd_ask_def){b, OP_ECHO, OP_DOZE, NUMBER(5), 0, 0});
}

Test(await, the_handlers_of_timers_and_replies_can_wait_too) {
    OPEN_STAGE();
    b = PUPPET(0);
    RUN(stage.director, ask_for_doze);
    advance_ms(100);
    EXPECT_JOURNAL({0, OP_ECHO, 5}, {5, OP_DOZE, 5}, {15, OP_DOZE, 10});
}

static tyd_status employ(tyd_ctx *ctx) {
    tyd_bytes result;
    OK(tyd_work_call(ctx, "twice", NUMBER(20), 0, &result));
    say(ctx, *(const int64_t *)result.data);
    EXPECT(tyd_work_call(ctx, "twice", NUMBER(-1234), 0, NULL), 1234);
    EXPECT(tyd_work_call(ctx, "thrice", NUMBER(1), 0, NULL), TYD_NOT_FOUND);
    return say(ctx, tyd_work_call(ctx, "twice", NUMBER(50), TYD_MS(5), NULL));
}

Test(await, work_can_be_awaited_and_waits_for_room) {
    OPEN_STAGE(.limits = &(tyd_limits){.jobs = 1});
    AS(stage.director)
    OK(tyd_work_ask(ctx, &(tyd_work_ask_def){"twice", NUMBER(3), OP_NOTE, 0, 0}));
    RUN(PUPPET(0), employ);
    advance_ms(100);
    EXPECT_JOURNAL({3, OP_NOTE, 6}, {23, SAID, 40}, {28, SAID, TYD_TIMEOUT});
    EXPECT(metric("jobs"), 0);
}

static tyd_status produce(tyd_ctx *ctx) {
    for (int i = 0; i < 5000; i++) OK(tyd_send_waiting(ctx, b, OP_NOTE, NUMBER(i), 0));
    return TYD_OK;
}

Test(await, a_producer_that_waits_for_room_loses_nothing_even_on_the_consumers_core) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.mailbox = 10});
        b = PUPPET(core);
        post(b, OP_DOZE, 50);
        advance_ms(0);
        RUN(stage.director, produce);
        advance_ms(10000);
        EXPECT(stage.entries, 5001);
        for (int i = 0; i < 5000; i++) EXPECT(stage.journal[i + 1].value, i);
        cr_assert_leq(metric("mailbox_peak"), 10);
    }
}

static tyd_status give_up_often(tyd_ctx *ctx) {
    OK(tyd_send_waiting(ctx, b, OP_NOTE, NUMBER(1), 0));
    for (int i = 0; i < 100; i++) {
        EXPECT(tyd_send_waiting(ctx, b, OP_NOTE, NUMBER(2), TYD_MS(1)), TYD_TIMEOUT);
        EXPECT(tyd_call_within(ctx, b, OP_ECHO, NUMBER(2), TYD_MS(1), NULL), TYD_TIMEOUT);
    }
    return say(ctx, 0);
}

Test(await, what_times_out_while_waiting_for_room_is_taken_back) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.mailbox = 2});
        b = PUPPET(core);
        post(b, OP_DOZE, 1000);
        advance_ms(0);
        RUN(stage.director, give_up_often);
        advance_ms(500);
        EXPECT(metric("mailbox_parked"), 0);
        advance_ms(1000);
        EXPECT_JOURNAL({200, SAID, 0}, {1000, OP_DOZE, 1000}, {1000, OP_NOTE, 1});
    }
}

static tyd_status call_past_a_full_crossing(tyd_ctx *ctx) {
    while (tyd_send(ctx, b, OP_LEND + 999, TYD_NO_BODY) == TYD_OK) continue;
    EXPECT(tyd_call_within(ctx, b, OP_ECHO, NUMBER(1), TYD_MS(5), NULL), TYD_TIMEOUT);
    return tyd_call(ctx, b, OP_ECHO, NUMBER(2), NULL);
}

Test(await, a_call_waits_for_room_between_cores) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.crossing = 4});
    b = PUPPET(1);
    tyd_sim_stall(stage.sim, 1, TYD_US(19500));
    RUN(stage.director, call_past_a_full_crossing);
    advance_ms(100);
    EXPECT_JOURNAL({20, OP_ECHO, 2}, {20, NOTICE, 4});
}

Test(await, a_held_mailbox_takes_1000_and_replies_and_timers_besides) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        b = PUPPET(core);
        AS(b) {
            START(.after = TYD_MS(5), .body = NUMBER(1000));
            OK(tyd_work_ask(ctx, &(tyd_work_ask_def){"twice", NUMBER(501), OP_NOTE, 0, 0}));
        }
        post(b, OP_DOZE, 1000);
        advance_ms(0);
        tyd_status last = TYD_OK;
        AS(stage.director) {
            for (int i = 0; i < 1000; i++) OK(tyd_send(ctx, b, OP_NOTE, NUMBER(i)));
            last = tyd_send(ctx, b, OP_NOTE, NUMBER(-1));
        }
        EXPECT(core == 0 ? last : stage.journal[0].notice.reason, TYD_FULL);
        stage.entries = 0;
        advance_ms(2000);
        EXPECT(stage.entries, 1003);
        for (int i = 0; i <= 1000; i++) EXPECT(stage.journal[i + 1].value, i);
        EXPECT(stage.journal[1002].value, 1002);
    }
}

static tyd_status c_calls_a(tyd_ctx *ctx) {
    return tyd_call_within(ctx, a, OP_ECHO, TYD_NO_BODY, patience, NULL);
}

static tyd_status b_calls_c(tyd_ctx *ctx) {
    return tyd_call_within(ctx, c, OP_SCRIPT, SCRIPT_BODY(c_calls_a), TYD_FOREVER, NULL);
}

static tyd_status a_calls_round(tyd_ctx *ctx) {
    EXPECT(tyd_call(ctx, a, OP_ECHO, TYD_NO_BODY, NULL), TYD_DEADLOCK);
    EXPECT(tyd_drain(ctx, a, 0), TYD_DEADLOCK);
    say(ctx, tyd_call_within(ctx, c, OP_SCRIPT, SCRIPT_BODY(c_calls_a), TYD_FOREVER, NULL));
    return say(ctx, tyd_call_within(ctx, b, OP_SCRIPT, SCRIPT_BODY(b_calls_c), TYD_FOREVER, NULL));
}

Test(await, actors_that_wait_for_each_other_are_told_at_once) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        a = PUPPET(0), b = PUPPET(0), c = PUPPET(core);
        patience = TYD_FOREVER;
        RUN(a, a_calls_round);
        EXPECT_JOURNAL({0, SAID, TYD_DEADLOCK}, {0, SAID, TYD_DEADLOCK});
    }
}

Test(await, a_cycle_that_no_core_can_see_ends_at_a_deadline) {
    OPEN_STAGE(.cores = 3);
    a = PUPPET(0), b = PUPPET(1), c = PUPPET(2);
    RUN(a, a_calls_round);
    advance_ms(10000);
    EXPECT_JOURNAL({0, SAID, TYD_DEADLOCK}, {5000, SAID, TYD_TIMEOUT}, {5000, OP_ECHO, 0});
}

static tyd_status sleep_until_cancelled(tyd_ctx *ctx) {
    say(ctx, tyd_sleep(ctx, TYD_FOREVER));
    return say(ctx, tyd_call(ctx, stage.director, OP_ECHO, TYD_NO_BODY, NULL));
}

Test(await, an_actor_that_is_stopped_unwinds_before_its_stop_hook) {
    OPEN_STAGE();
    a = PUPPET(0);
    stage.notes_lives = true;
    RUN(a, sleep_until_cancelled);
    advance_ms(10);
    AS(stage.director) OK(tyd_stop(ctx, a));
    EXPECT_JOURNAL({10, SAID, TYD_CANCELLED}, {10, SAID, TYD_CANCELLED}, {10, STOPPED, 0});
    EXPECT(metric("awaits"), 0);
}

static void sleep_in_hooks(tyd_ctx *ctx, const entry *last) {
    if (last->opcode != STARTED && last->opcode != STOPPED) return;
    say(ctx, tyd_sleep(ctx, TYD_MS(10)));
}

Test(await, hooks_can_wait_if_they_are_marked) {
    OPEN_STAGE();
    stage.notes_lives = true;
    stage.hook = sleep_in_hooks;
    a = spawn_on(0, "patient");
    post(a, OP_NOTE, 1);
    advance_ms(20);
    AS(stage.director) OK(tyd_stop(ctx, a));
    advance_ms(20);
    PUPPET(0);
    EXPECT_JOURNAL({0, STARTED, 0}, {10, SAID, TYD_OK}, {10, OP_NOTE, 1}, {20, STOPPED, 0},
                   {30, SAID, TYD_OK}, {40, STARTED, 0}, {40, SAID, TYD_CANNOT_AWAIT});
}

Test(await, past_the_limit_of_stacks_messages_wait_in_their_mailboxes) {
    OPEN_STAGE(.limits = &(tyd_limits){.awaits = 19});
    tyd_actor last = {0};
    for (int i = 0; i < 25; i++) post(last = PUPPET(0), OP_DOZE, 10);
    advance_ms(5);
    EXPECT(metric("awaits"), 12);
    EXPECT(metric("awaits_queued"), 13);
    AS(stage.director) OK(tyd_stop(ctx, last));
    advance_ms(100);
    EXPECT(stage.entries, 24);
    cr_assert(stage.journal[11].at == TYD_MS(10) && stage.journal[23].at == TYD_MS(20));
    EXPECT(metric("awaits") + metric("awaits_queued"), 0);
}

static tyd_status relay_to_c(tyd_ctx *ctx) {
    return tyd_call(ctx, c, OP_DOZE, NUMBER(1), NULL);
}

static tyd_status doze_then_call_b(tyd_ctx *ctx) {
    OK(tyd_sleep(ctx, TYD_MS(5)));
    OK(tyd_call(ctx, b, OP_SCRIPT, SCRIPT_BODY(relay_to_c), NULL));
    return say(ctx, 0);
}

Test(await, callers_that_hold_every_stack_leave_some_for_their_callees) {
    OPEN_STAGE(.limits = &(tyd_limits){.awaits = 16});
    b = PUPPET(0), c = PUPPET(0);
    for (int i = 0; i < 50; i++) RUN(PUPPET(0), doze_then_call_b);
    /* The callees themselves now wait for a stack, ahead of any call. */
    post(b, OP_DOZE, 1);
    post(c, OP_DOZE, 1);
    advance_ms(1000);
    EXPECT(stage.entries, 102);
    EXPECT(metric("request_timeouts"), 0);
}

static tyd_actor chain[7];

static tyd_status call_down_the_chain(tyd_ctx *ctx) {
    size_t next = 0;
    for (size_t i = 0; i < 7; i++) next = chain[i].bits == tyd_self(ctx).bits ? i + 1 : next;
    OK(tyd_sleep(ctx, TYD_MS(1)));
    if (next < 7) OK(tyd_call(ctx, chain[next], OP_SCRIPT, SCRIPT_BODY(call_down_the_chain), NULL));
    return next == 0 ? say(ctx, 0) : TYD_OK;
}

static tyd_status drain_b(tyd_ctx *ctx) {
    OK(tyd_drain(ctx, b, 0));
    return say(ctx, 0);
}

Test(await, calls_seven_deep_and_drains_get_stacks_too) {
    OPEN_STAGE(.limits = &(tyd_limits){.awaits = 16});
    for (size_t i = 0; i < 7; i++) chain[i] = PUPPET(0);
    for (int i = 0; i < 20; i++) RUN(PUPPET(0), call_down_the_chain);
    advance_ms(1000);
    EXPECT(stage.entries, 20);

    b = PUPPET(0);
    for (int i = 0; i < 3; i++) post(b, OP_DOZE, 1);
    for (int i = 0; i < 20; i++) RUN(PUPPET(0), drain_b);
    advance_ms(100);
    EXPECT(stage.entries, 43);
}

static tyd_status call_b_and_pass_it_on(tyd_ctx *ctx) {
    tyd_status status = tyd_call(ctx, b, OP_DOZE, NUMBER(1000), NULL);
    say(ctx, status);
    return tyd_call(ctx, c, OP_FAIL, NUMBER(TYD_CANCELLED), NULL);
}

Test(await, a_cancellation_is_the_stopping_actors_alone) {
    OPEN_STAGE();
    b = PUPPET(0), c = PUPPET(0);
    RUN(PUPPET(0), call_b_and_pass_it_on);
    AS(stage.director) OK(tyd_stop(ctx, b));
    EXPECT_JOURNAL({0, SAID, TYD_STOPPED}, {0, OP_FAIL, TYD_CANCELLED});
    EXPECT(metric("handler_errors"), 2);
}

static void call_a_on_stop(tyd_ctx *ctx, const entry *last) {
    if (last->opcode == STOPPED) say(ctx, tyd_call(ctx, a, OP_ECHO, TYD_NO_BODY, NULL));
}

static tyd_status call_b(tyd_ctx *ctx) {
    return say(ctx, tyd_call(ctx, b, OP_ECHO, TYD_NO_BODY, NULL));
}

Test(await, a_stop_hook_can_call_an_actor_whose_call_was_still_in_its_mailbox) {
    OPEN_STAGE();
    a = PUPPET(0), b = spawn_on(0, "patient");
    post(b, OP_DOZE, 1000);
    RUN(a, call_b);
    stage.notes_lives = true;
    stage.hook = call_a_on_stop;
    AS(stage.director) OK(tyd_stop(ctx, b));
    EXPECT_JOURNAL({0, STOPPED, 0}, {0, SAID, TYD_STOPPED}, {0, OP_ECHO, 0}, {0, SAID, TYD_OK});
}

static tyd_status cancel_timers_for_long(tyd_ctx *ctx) {
    for (int i = 0; i < 5000; i++) {
        tyd_timer timer = START(.after = 1);
        OK(tyd_sleep(ctx, TYD_MS(2)));
        OK(tyd_timer_cancel(ctx, timer));
    }
    return say(ctx, metric("mailbox_depth") < 300);
}

Test(await, cancelled_timers_do_not_pile_up_behind_a_long_handler) {
    OPEN_STAGE();
    RUN(stage.director, cancel_timers_for_long);
    advance_ms(20000);
    EXPECT_JOURNAL({10000, SAID, true});
}

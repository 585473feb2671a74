/* Offloaded work, in virtual time. The work "twice" takes as many milliseconds as its input. */
#include "stage.h"

TestSuite(work, .fini = close_stage);

static tyd_status offload(tyd_ctx *ctx, tyd_work_ask_def def) {
    def.work = "twice";
    if (!def.reply_opcode) def.reply_opcode = OP_NOTE;
    return tyd_work_ask(ctx, &def);
}
#define OFFLOAD(...) offload(ctx, (tyd_work_ask_def){__VA_ARGS__})

static const int64_t large[12] = {30};
static tyd_timer timer;

Test(work, its_result_or_error_comes_back_while_the_core_goes_on) {
    OPEN_STAGE();
    AS(stage.director) {
        OK(OFFLOAD(.body = TYD_BODY(large), .tag = 77));
        OK(OFFLOAD(.body = NUMBER(-1234)));
        START(.after = TYD_MS(10));
    }
    advance_ms(100);
    EXPECT_JOURNAL(AT(0), AT(10), {30, OP_NOTE, 60});
    EXPECT(stage.journal[0].msg.status, 1234);
    const tyd_msg *result = &stage.journal[2].msg;
    cr_assert(result->status == TYD_OK && result->tag == 77 && result->body.size == sizeof large);
    EXPECT(metric("jobs") + metric("requests"), 0);
}

Test(work, the_pool_and_its_queue_are_bounded) {
    OPEN_STAGE(.limits = &(tyd_limits){.workers = 2, .jobs = 3});
    AS(stage.director) {
        for (int i = 0; i < 3; i++) OK(OFFLOAD(.body = NUMBER(10)));
        EXPECT(OFFLOAD(.body = NUMBER(10)), TYD_LIMIT);
        START(.work = "twice", .body = NUMBER(15));
    }
    advance_ms(100);
    EXPECT_JOURNAL({10, OP_NOTE, 20}, {10, OP_NOTE, 20}, {20, OP_NOTE, 20}, {25, OP_NOTE, 30});
    EXPECT(metric("limit_jobs"), 2);
}

Test(work, a_result_after_its_deadline_is_dropped_and_counted) {
    OPEN_STAGE();
    AS(stage.director) OK(OFFLOAD(.body = TYD_BODY(large), .timeout = TYD_MS(5)));
    advance_ms(100);
    EXPECT_JOURNAL(AT(5));
    EXPECT(stage.journal[0].msg.status, TYD_TIMEOUT);
    EXPECT(metric("late_replies"), 1);
}

Test(work, a_result_of_a_size_that_the_handler_refuses_becomes_a_status) {
    OPEN_STAGE();
    AS(stage.director) {
        OK(OFFLOAD(.body = {large, 16}, .reply_opcode = OP_NUMBER));
        START(.work = "twice", .body = {large, 16}, .opcode = OP_NUMBER);
    }
    advance_ms(100);
    EXPECT_JOURNAL({30, OP_NUMBER, 0}, {31, OP_NUMBER, 0});
    for (int i = 0; i < 2; i++) EXPECT(stage.journal[i].msg.status, TYD_BAD_SIZE);
}

Test(work, it_ends_safely_after_its_actor_has_stopped) {
    OPEN_STAGE();
    tyd_actor actor = PUPPET(0);
    AS(actor) {
        OK(OFFLOAD(.body = TYD_BODY(large)));
        START(.work = "twice", .body = {large, TYD_TIMER_BODY_MAX});
    }
    advance_ms(10);
    EXPECT(metric("jobs"), 2);
    AS(actor) OK(tyd_stop(ctx, actor));
    PUPPET(0);
    advance_ms(100);
    EXPECT(stage.entries + metric("jobs"), 0);
    EXPECT(metric("jobs_done"), 2);
}

Test(work, a_repeat_never_overlaps_itself_and_keeps_to_its_schedule) {
    OPEN_STAGE();
    AS(stage.director) START(.every = TYD_MS(100), .work = "twice", .body = NUMBER(250));
    advance_ms(700);
    EXPECT_JOURNAL({350, OP_NOTE, 500}, {650, OP_NOTE, 500});
    EXPECT(stage.journal[0].msg.missed, 2);
}

Test(work, the_next_step_of_a_chain_is_timed_from_the_result) {
    OPEN_STAGE();
    AS(stage.director) {
        START(.steps = TYD_STEPS({.after = TYD_MS(10)},
                                 {.after = TYD_MS(10), .work = "twice", .body = NUMBER(100)},
                                 {.after = TYD_MS(10)}));
    }
    advance_ms(1000);
    EXPECT_JOURNAL(AT(10), {120, OP_NOTE, 200}, AT(130));
}

static void begin_work_of_20_ms(void) {
    OPEN_STAGE(.limits = &(tyd_limits){.workers = 1});
    AS(stage.director) timer = START(.work = "twice", .body = NUMBER(20));
    advance_ms(10);
}

Test(work, once_cancelled_it_finishes_unheard_or_never_begins) {
    begin_work_of_20_ms();
    tyd_timer queued = {0};
    AS(stage.director) queued = START(.work = "twice", .body = NUMBER(20));
    advance_ms(5);
    AS(stage.director) {
        OK(tyd_timer_cancel(ctx, timer));
        OK(tyd_timer_cancel(ctx, queued));
    }
    advance_ms(100);
    EXPECT(stage.entries, 0);
    EXPECT(stage.jobs_run, 1);
}

Test(work, a_pause_holds_back_the_result_and_does_not_run_it_again) {
    for (int pause_ms = 5; pause_ms <= 50; pause_ms += 45) {
        begin_work_of_20_ms();
        AS(stage.director) OK(tyd_timer_pause(ctx, timer));
        advance_ms(pause_ms);
        AS(stage.director) OK(tyd_timer_resume(ctx, timer));
        advance_ms(100);
        EXPECT_JOURNAL({pause_ms == 5 ? 21 : 61, OP_NOTE, 40});
        EXPECT(stage.jobs_run, 1);
        close_stage();
    }
}

Test(work, a_rearm_runs_it_again_and_only_that_is_heard) {
    begin_work_of_20_ms();
    AS(stage.director) OK(tyd_timer_rearm(ctx, timer, TYD_MS(90)));
    advance_ms(1000);
    EXPECT_JOURNAL({120, OP_NOTE, 40});
    EXPECT(stage.jobs_run, 2);
}

static void save_on_stop(tyd_ctx *ctx, const entry *last) {
    if (last->opcode == STOPPED) OK(OFFLOAD(.body = NUMBER(500)));
}

Test(work, shutdown_waits_for_it_but_not_for_a_timer_to_stop_making_more) {
    OPEN_STAGE();
    AS(stage.director) {
        OK(OFFLOAD(.body = NUMBER(300)));
        START(.every = TYD_MS(1), .work = "twice", .body = NUMBER(400));
    }
    stage.notes_lives = true;
    stage.hook = save_on_stop;
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT_JOURNAL({300, OP_NOTE, 600}, {300, STOPPED, 0});
    EXPECT(tyd_sim_now(stage.sim), TYD_MS(800));
}

Test(work, one_that_outlasts_shutdown_makes_it_time_out) {
    OPEN_STAGE();
    AS(stage.director) OK(OFFLOAD(.body = NUMBER(60000)));
    EXPECT(tyd_runtime_stop(stage.runtime, NULL), TYD_TIMEOUT);
}

/* A request is told what really happened, wherever that can be known. */
#include "stage.h"

TestSuite(outcomes, .fini = close_stage);

static tyd_actor callee;

static tyd_status call_to_doze(tyd_ctx *ctx) {
    return say(ctx, tyd_call(ctx, callee, OP_DOZE, NUMBER(20), NULL));
}

static void stop(tyd_actor actor) {
    AS(stage.director) OK(tyd_stop(ctx, actor));
}

Test(outcomes, a_stop_cancels_a_call_that_is_queued_and_waits_for_one_that_has_begun) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.mailbox = 4});
        callee = PUPPET(core);
        tyd_actor begun = PUPPET(0), queued = PUPPET(0), patient = PUPPET(0), parked = PUPPET(0);
        RUN(begun, call_to_doze);
        RUN(queued, call_to_doze);
        RUN(patient, call_to_doze);
        RUN(parked, call_to_doze);
        EXPECT(metric("mailbox_parked"), 1);
        stop(parked);
        stop(queued);
        stop(begun);
        advance_ms(100);
        EXPECT_JOURNAL({0, SAID, TYD_CANCELLED}, {0, SAID, TYD_CANCELLED}, {20, OP_DOZE, 20},
                       {20, SAID, TYD_OK}, {40, OP_DOZE, 20}, {40, SAID, TYD_OK});
        EXPECT(metric("mailbox_depth") + metric("mailbox_parked") + metric("awaits"), 0);
    }
}

static tyd_status call_for_ever(tyd_ctx *ctx) {
    return say(ctx, tyd_call_within(ctx, callee, OP_KEEP, NUMBER(1), TYD_FOREVER, NULL));
}

Test(outcomes, a_stopped_caller_that_is_never_answered_is_told_that_it_does_not_know) {
    OPEN_STAGE();
    callee = PUPPET(0);
    tyd_actor caller = PUPPET(0);
    RUN(caller, call_for_ever);
    advance_ms(1000);
    stop(caller);
    advance_ms(10000);
    EXPECT_JOURNAL({0, OP_KEEP, 1}, {6000, SAID, TYD_TIMEOUT});
}

static tyd_status work(tyd_ctx *ctx) {
    return say(ctx, tyd_work_call(ctx, "twice", NUMBER(30), 0, NULL));
}

Test(outcomes, a_stop_cancels_work_only_before_it_runs) {
    OPEN_STAGE(.limits = &(tyd_limits){.workers = 1});
    tyd_actor running = PUPPET(0), queued = PUPPET(0);
    RUN(running, work);
    RUN(queued, work);
    stop(running);
    stop(queued);
    advance_ms(100);
    EXPECT_JOURNAL({0, SAID, TYD_CANCELLED}, {30, SAID, TYD_OK});
    EXPECT(stage.jobs_run, 1);
}

Test(outcomes, a_pause_of_the_whole_process_times_nothing_out) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        callee = PUPPET(core);
        RUN(PUPPET(0), call_to_doze);
        AS(PUPPET(0)) {
            OK(tyd_ask(
                ctx, &(tyd_ask_def){callee, OP_DOZE, .body = NUMBER(7), .reply_opcode = OP_NOTE}));
        }
        OK(tyd_sim_stall(stage.sim, 0, TYD_SEC(8)));
        OK(tyd_sim_stall(stage.sim, 1, TYD_SEC(8)));
        advance_ms(20000);
        EXPECT_JOURNAL({8000, OP_DOZE, 20}, {8000, SAID, TYD_OK}, {8007, OP_DOZE, 7},
                       {8007, OP_NOTE, 7});
        EXPECT(metric("request_timeouts"), 0);
    }
}

Test(outcomes, a_request_that_is_never_answered_still_ends_after_a_pause) {
    OPEN_STAGE();
    callee = PUPPET(0);
    AS(PUPPET(0)) OK(tyd_ask(ctx, &(tyd_ask_def){callee, OP_KEEP, .reply_opcode = OP_NOTE}));
    OK(tyd_sim_stall(stage.sim, 0, TYD_SEC(60)));
    advance_ms(100000);
    EXPECT_JOURNAL({0, OP_KEEP, 0}, {65000, OP_NOTE, 0});
    EXPECT(stage.journal[1].msg.status, TYD_TIMEOUT);
}

/* Drains, from handlers and from outside. */
#include "stage.h"

TestSuite(drain, .fini = close_stage);

static tyd_actor worker, helper;

static void open_with_workers(uint32_t core) {
    OPEN_STAGE(.cores = 2);
    worker = PUPPET(core);
    helper = PUPPET(1 - core);
}

static tyd_status delegate(tyd_ctx *ctx) {
    OK(tyd_sleep(ctx, TYD_MS(10)));
    return tyd_send(ctx, helper, OP_DOZE, NUMBER(20));
}

static tyd_status send_then_drain(tyd_ctx *ctx) {
    START(.after = TYD_HOURS(1));
    OK(tyd_send(ctx, stage.director, OP_NOTE, NUMBER(1)));
    OK(tyd_send(ctx, worker, OP_SCRIPT, SCRIPT_BODY(delegate)));
    say(ctx, tyd_drain(ctx, worker, 0));
    return say(ctx, tyd_drain_all(ctx, 0));
}

Test(drain, a_handler_waits_for_one_actor_or_for_all_that_follows) {
    ON_EACH_CORE {
        open_with_workers(core);
        RUN(stage.director, send_then_drain);
        advance_ms(100);
        EXPECT_JOURNAL({10, SAID, TYD_OK}, {30, OP_DOZE, 20}, {30, SAID, TYD_OK}, {30, OP_NOTE, 1});
    }
}

static tyd_status drain_all(tyd_ctx *ctx) {
    return tyd_drain_all(ctx, 0);
}

static tyd_status have_worker_drain_all(tyd_ctx *ctx) {
    return say(ctx, tyd_call(ctx, worker, OP_SCRIPT, SCRIPT_BODY(drain_all), NULL));
}

Test(drain, that_of_everything_is_refused_while_a_caller_waits) {
    open_with_workers(1);
    RUN(stage.director, have_worker_drain_all);
    EXPECT_JOURNAL({0, SAID, TYD_DEADLOCK});
}

static tyd_status drain_all_then_delegate(tyd_ctx *ctx) {
    OK(drain_all(ctx));
    return delegate(ctx);
}

Test(drain, an_outside_thread_waits_for_handlers_that_drain_too) {
    open_with_workers(1);
    post(helper, OP_DOZE, 5);
    RUN(worker, drain_all_then_delegate);
    OK(tyd_runtime_drain_all(stage.runtime, 0));
    EXPECT_JOURNAL({5, OP_DOZE, 5}, {35, OP_DOZE, 20});
}

Test(drain, an_outside_thread_waits_for_one_actor_or_for_all_that_follows) {
    open_with_workers(1);
    OK(tyd_post(stage.runtime, worker, OP_SCRIPT, SCRIPT_BODY(delegate)));
    OK(tyd_runtime_drain(stage.runtime, worker, 0));
    EXPECT(tyd_sim_now(stage.sim), TYD_MS(10));
    AS(stage.director)
    OK(tyd_work_ask(ctx, &(tyd_work_ask_def){"twice", NUMBER(50), OP_NOTE, 0, 0}));
    OK(tyd_runtime_drain_all(stage.runtime, 0));
    EXPECT(tyd_sim_now(stage.sim), TYD_MS(60));
    EXPECT_JOURNAL({30, OP_DOZE, 20}, {60, OP_NOTE, 100});
}

static void never_catch_up(tyd_ctx *ctx, const entry *last) {
    if (last->opcode != OP_NOTE) return;
    stage.entries--;
    tyd_sim_spend(stage.sim, TYD_MS(1));
    OK(tyd_send(ctx, worker, OP_NOTE, TYD_NO_BODY));
}

static tyd_status drain_in_vain(tyd_ctx *ctx) {
    EXPECT(tyd_drain(ctx, worker, TYD_MS(50)), TYD_TIMEOUT);
    return say(ctx, tyd_drain_all(ctx, TYD_MS(50)));
}

Test(drain, that_of_an_actor_that_never_catches_up_times_out) {
    open_with_workers(1);
    stage.hook = never_catch_up;
    post(worker, OP_NOTE, 0);
    EXPECT(tyd_runtime_drain(stage.runtime, worker, 0), TYD_TIMEOUT);
    EXPECT(tyd_sim_now(stage.sim) / TYD_MS(10), 500);
    EXPECT(tyd_runtime_drain_all(stage.runtime, TYD_SEC(1)), TYD_TIMEOUT);
    RUN(stage.director, drain_in_vain);
    advance_ms(200);
    EXPECT(stage.entries, 1);
    EXPECT(stage.journal[0].value, TYD_TIMEOUT);
}

static tyd_status drain_from_the_wrong_side(tyd_ctx *ctx) {
    EXPECT(tyd_runtime_drain_all(stage.runtime, 0), TYD_CANNOT_AWAIT);
    return say(ctx, tyd_drain(ctx, worker, 0));
}

Test(drain, one_that_can_not_work_says_why) {
    open_with_workers(1);
    post(worker, OP_DIE, 1);
    EXPECT(tyd_runtime_drain(stage.runtime, worker, 0), TYD_NOT_FOUND);
    RUN(stage.director, drain_from_the_wrong_side);
    EXPECT_JOURNAL({0, SAID, TYD_NOT_FOUND});
    EXPECT(tyd_runtime_drain(stage.runtime, helper, -1), TYD_INVALID);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(tyd_runtime_drain_all(stage.runtime, 0), TYD_STOPPED);
}

/* Shutdown, with handlers and hooks that wait. */
#include "stage.h"

TestSuite(shutdown, .fini = close_stage);

static void spawn_many(uint32_t core, const char *type, int count) {
    AS(stage.director) {
        tyd_spawn_def def = {.type = type, .place = TYD_ON_CORE, .core = core};
        for (int i = 0; i < count; i++) OK(tyd_spawn(ctx, &def, NULL));
    }
    advance_ms(100);
    stage.notes_lives = true;
}

static size_t count_of(int opcode) {
    size_t count = 0;
    for (size_t i = 0; i < stage.entries; i++) count += stage.journal[i].opcode == opcode;
    return count;
}

static bool is_leaving(const entry *last) {
    return last->opcode == STOPPED && last->actor.bits != stage.director.bits;
}

static void send_save(tyd_ctx *ctx, const entry *last) {
    if (!is_leaving(last)) return;
    OK(tyd_send(ctx, stage.director, OP_NOTE, NUMBER(1)));
    OK(tyd_send(ctx, stage.director, OP_NUMBER, NUMBER(2)));
}

Test(shutdown, what_stop_hooks_send_waits_for_room) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.crossing = 5000});
        spawn_many(core, "puppet", 5000);
        stage.hook = send_save;
        OK(tyd_runtime_stop(stage.runtime, NULL));
        cr_assert(count_of(OP_NOTE) == 5000 && count_of(OP_NUMBER) == 5000);
    }
}

static void save_slowly(tyd_ctx *ctx, const entry *last) {
    if (!is_leaving(last)) return;
    OK(tyd_work_call(ctx, "twice", NUMBER(10), 0, NULL));
    OK(tyd_call(ctx, stage.director, OP_DOZE, NUMBER(1), NULL));
    say(ctx, 0);
}

Test(shutdown, every_stop_hook_finishes_though_there_are_more_than_stacks) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.awaits = 32});
    spawn_many(0, "patient", 300);
    stage.hook = save_slowly;
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(count_of(SAID), 300);
    EXPECT(stage.journal[stage.entries - 1].actor.bits, stage.director.bits);
}

static tyd_status doze_for_ever(tyd_ctx *ctx) {
    tyd_status status;
    while ((status = tyd_sleep(ctx, TYD_SEC(3))) == TYD_OK) continue;
    return say(ctx, status);
}

static tyd_status wait_for_no_answer(tyd_ctx *ctx) {
    return say(ctx, tyd_call_within(ctx, stage.director, OP_KEEP, TYD_NO_BODY, TYD_FOREVER, NULL));
}

Test(shutdown, short_sleeps_finish_and_long_ones_are_cancelled_so_that_mailboxes_drain) {
    OPEN_STAGE();
    tyd_actor short_nap = PUPPET(0), long_nap = PUPPET(0);
    post(short_nap, OP_DOZE, 20);
    post(short_nap, OP_NOTE, 1);
    post(long_nap, OP_DOZE, 60000);
    post(long_nap, OP_NOTE, 2);
    RUN(PUPPET(0), doze_for_ever);
    RUN(PUPPET(0), wait_for_no_answer);
    stage.entries = 0;
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT_JOURNAL({0, OP_NOTE, 2}, {20, OP_DOZE, 20}, {20, OP_NOTE, 1},
                   {3000, SAID, TYD_CANCELLED}, {4000, SAID, TYD_TIMEOUT});
    EXPECT(metric("handler_errors"), 0);
}

static tyd_status work_for_long(tyd_ctx *ctx) {
    return say(ctx, tyd_work_call(ctx, "twice", NUMBER(4500), 0, NULL));
}

static tyd_status work_for_too_long(tyd_ctx *ctx) {
    return tyd_work_call(ctx, "twice", NUMBER(7000), TYD_FOREVER, NULL);
}

Test(shutdown, awaited_work_has_the_whole_phase_and_is_never_cut_short_in_silence) {
    OPEN_STAGE();
    RUN(PUPPET(0), work_for_long);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT_JOURNAL({4500, SAID, TYD_OK});
    close_stage();

    open_logged_stage((tyd_sim_def){0});
    RUN(PUPPET(0), work_for_too_long);
    EXPECT(tyd_runtime_stop(stage.runtime, NULL), TYD_TIMEOUT);
    expect_log("awaits the work \"twice\"");
}

Test(shutdown, a_timer_whose_handler_always_waits_does_not_hold_it_up) {
    OPEN_STAGE();
    AS(PUPPET(0)) START(.every = TYD_MS(5), .opcode = OP_DOZE, .body = NUMBER(20));
    advance_ms(10);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(tyd_sim_now(stage.sim), TYD_MS(10));
}

static void dawdle(tyd_ctx *ctx, const entry *last) {
    if (is_leaving(last)) tyd_work_call(ctx, "twice", NUMBER(60000), TYD_FOREVER, NULL);
}

Test(shutdown, stragglers_are_named_at_the_deadline) {
    open_logged_stage((tyd_sim_def){0});
    spawn_many(0, "patient", 7);
    stage.hook = dawdle;
    tyd_error error;
    EXPECT(tyd_runtime_stop(stage.runtime, &error), TYD_TIMEOUT);
    cr_assert_str_eq(error.message, "shutdown ran out of time: core 0 was still stopping actors");
    expect_log("straggler: on_stop of patient 1677");
    expect_log("in module \"puppets\", awaits the work \"twice\"");
    expect_log("straggler: the work \"twice\" of module \"puppets\"");
    expect_log("4 more stragglers");
    cr_assert_leq(tyd_sim_now(stage.sim), TYD_MS(10100));
}

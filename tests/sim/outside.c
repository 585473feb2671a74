/* Calls from a thread outside the runtime. */
#include "stage.h"

TestSuite(outside, .fini = close_stage);

static tyd_status call(tyd_actor to, uint16_t opcode, int64_t value, tyd_duration timeout) {
    return tyd_runtime_call(stage.runtime, to, opcode, NUMBER(value), timeout, NULL);
}

Test(outside, a_call_brings_the_reply_and_follows_earlier_posts) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        tyd_actor actor = PUPPET(core);
        OK(tyd_post(stage.runtime, actor, OP_NOTE, NUMBER(1)));
        int64_t body[100] = {2, [99] = 7};
        tyd_bytes reply;
        OK(tyd_runtime_call(stage.runtime, actor, OP_ECHO, TYD_BODY(body), 0, &reply));
        EXPECT(reply.size, sizeof body);
        EXPECT(memcmp(reply.data, body, sizeof body), 0);
        tyd_runtime_release(reply);
        EXPECT_JOURNAL({0, OP_NOTE, 1}, {0, OP_ECHO, 2});
        EXPECT(stage.journal[1].msg.sender.bits, 0);
    }
}

Test(outside, a_call_that_fails_says_why) {
    OPEN_STAGE(.cores = 2);
    tyd_actor actor = PUPPET(1);
    EXPECT(call(actor, OP_FAIL, TYD_REFUSED, 0), TYD_REFUSED);
    EXPECT(call(actor, OP_NOTE, 0, 0), TYD_NO_REPLY);
    EXPECT(call(actor, 4000, 0, 0), TYD_UNKNOWN_OPCODE);
    EXPECT(call(actor, OP_ECHO, 0, -1), TYD_INVALID);
    EXPECT(call((tyd_actor){0}, OP_ECHO, 0, 0), TYD_NOT_FOUND);
    post(actor, OP_DIE, 1);
    advance_ms(1);
    EXPECT(call(actor, OP_ECHO, 0, 0), TYD_NOT_FOUND);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(call(stage.director, OP_ECHO, 0, 0), TYD_STOPPED);
}

Test(outside, a_late_reply_is_not_taken_for_the_next_calls) {
    OPEN_STAGE(.cores = 1);
    tyd_actor actor = PUPPET(0);
    EXPECT(call(actor, OP_DOZE, 30, TYD_MS(10)), TYD_TIMEOUT);
    EXPECT(tyd_sim_now(stage.sim), TYD_MS(10));
    tyd_bytes reply;
    OK(tyd_runtime_call(stage.runtime, actor, OP_DOZE, NUMBER(5), 0, &reply));
    EXPECT(*(const int64_t *)reply.data, 5);
    tyd_runtime_release(reply);
    EXPECT(tyd_sim_now(stage.sim), TYD_MS(35));
    EXPECT(metric("late_replies"), 1);
}

Test(outside, calls_that_are_given_up_leave_room_for_more) {
    OPEN_STAGE(.cores = 1);
    tyd_actor actor = PUPPET(0);
    for (int i = 0; i < 200; i++) EXPECT(call(actor, OP_KEEP, 0, TYD_MS(1)), TYD_TIMEOUT);
    OK(call(actor, OP_ECHO, 0, 0));
}

static tyd_actor heir;

static tyd_status move_to_the_other_core(tyd_ctx *ctx) {
    OK(tyd_sleep(ctx, TYD_MS(1)));
    return tyd_hand_over(ctx, &(tyd_spawn_def){.type = "puppet", .place = TYD_ON_CORE, .core = 1},
                         &heir);
}

Test(outside, a_call_follows_an_actor_to_its_heir) {
    OPEN_STAGE(.cores = 2);
    tyd_actor actor = PUPPET(0);
    RUN(actor, move_to_the_other_core);
    for (int i = 0; i < 2; i++) {
        OK(call(actor, OP_ECHO, i, 0));
        EXPECT(stage.journal[stage.entries - 1].actor.bits, heir.bits);
    }
}

static uint32_t heirs_core;

static tyd_status move_after_a_while(tyd_ctx *ctx) {
    OK(tyd_sleep(ctx, TYD_MS(5)));
    return tyd_hand_over(
        ctx, &(tyd_spawn_def){.type = "puppet", .place = TYD_ON_CORE, .core = heirs_core}, &heir);
}

Test(outside, posts_that_wait_for_room_outlast_a_handover) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.mailbox = 4});
        heirs_core = core;
        tyd_actor actor = PUPPET(0);
        RUN(actor, move_after_a_while);
        for (int i = 0; i < 40; i++) OK(tyd_post(stage.runtime, actor, OP_NOTE, NUMBER(i)));
        OK(call(actor, OP_ECHO, 0, 0));
        EXPECT(metric("undelivered_full"), 0);
        EXPECT(stage.entries, 41);
    }
}

Test(outside, a_drain_follows_an_actor_to_its_heir) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        heirs_core = core;
        tyd_actor actor = PUPPET(0);
        RUN(actor, move_after_a_while);
        advance_ms(10);
        for (int lap = 0; lap < 2; lap++, advance_ms(2000)) {
            tyd_time began = tyd_sim_now(stage.sim);
            for (int i = 0; i < 2; i++) OK(tyd_post(stage.runtime, actor, OP_DOZE, NUMBER(10)));
            OK(tyd_runtime_drain(stage.runtime, actor, 0));
            EXPECT(tyd_sim_now(stage.sim) - began, TYD_MS(20));
        }
    }
}

Test(outside, calls_that_find_no_room_leave_none_of_the_waits_taken) {
    OPEN_STAGE(.cores = 1, .limits = &(tyd_limits){.posts = 2});
    tyd_actor actor = PUPPET(0);
    for (int i = 0; i < 2; i++) OK(tyd_post(stage.runtime, actor, OP_NOTE, NUMBER(i)));
    for (int i = 0; i < 100; i++) EXPECT(call(actor, OP_ECHO, 0, 0), TYD_FULL);
    OK(tyd_runtime_drain(stage.runtime, actor, 0));
}

static tyd_status call_from_a_core(tyd_ctx *ctx) {
    return say(ctx, call(stage.director, OP_ECHO, 0, 0));
}

Test(outside, game_code_may_not_block_its_core) {
    OPEN_STAGE(.cores = 1);
    RUN(PUPPET(0), call_from_a_core);
    EXPECT_JOURNAL({0, SAID, TYD_CANNOT_AWAIT});
}

/* Requests between actors: each ends exactly once. */
#include "stage.h"

static tyd_actor asked;

static void open_with_far_actor(void) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.requests = 5, .mailbox = 2});
    asked = PUPPET(1);
}

TestSuite(requests, .init = open_with_far_actor, .fini = close_stage);

static tyd_status ask(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, int64_t value) {
    return tyd_ask(ctx, &(tyd_ask_def){.to = to,
                                       .opcode = opcode,
                                       .reply_opcode = OP_NUMBER,
                                       .body = NUMBER(value),
                                       .tag = 77});
}

static void expect_outcome(size_t index, tyd_status status) {
    const entry *outcome = &stage.journal[index];
    EXPECT(outcome->opcode, OP_NUMBER);
    EXPECT(outcome->msg.status, status);
    EXPECT(outcome->msg.tag, 77);
    EXPECT(outcome->msg.sender.bits, asked.bits);
}

Test(requests, a_reply_comes_back_once_with_its_tag) {
    AS(stage.director) OK(ask(ctx, asked, OP_ECHO, 42));
    advance_ms(10000);
    EXPECT_JOURNAL({0, OP_ECHO, 42}, {0, OP_NUMBER, 42});
    expect_outcome(1, TYD_OK);
    EXPECT(metric("requests") + metric("timers_started"), 0);
}

Test(requests, an_error_or_a_missing_reply_is_told_at_once) {
    AS(stage.director) OK(ask(ctx, asked, OP_FAIL, 1234));
    AS(stage.director) OK(ask(ctx, asked, OP_NOTE, 0));
    AS(stage.director) OK(ask(ctx, asked, 1999, 0));
    expect_outcome(1, 1234);
    expect_outcome(3, TYD_NO_REPLY);
    expect_outcome(4, TYD_UNKNOWN_OPCODE);
}

static tyd_status refuse(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    OK(tyd_reply_status(ctx, msg, 1234));
    EXPECT(tyd_reply_status(ctx, msg, 1235), TYD_INVALID);
    return TYD_OK;
}

static const tyd_actor_def doorman = {
    .name = "doorman",
    .handlers = TYD_HANDLERS({.opcode = 4000, .fn = refuse}),
};

static const tyd_module_def club =
    TYD_MODULE_DEF(.name = "club", .opcodes = TYD_OPCODES({4000, 4000}),
                   .actors = TYD_ACTORS(&doorman));

Test(refusals, a_status_that_is_replied_is_no_error_of_the_handler, .fini = close_stage) {
    build_stage((tyd_sim_def){.cores = 2});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &club}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    asked = spawn_on(1, "doorman");
    AS(stage.director) OK(ask(ctx, asked, 4000, 0));
    expect_outcome(0, 1234);
    EXPECT(metric("handler_errors"), 0);
}

Test(requests, a_kept_request_is_answered_later_once_and_only_by_its_keeper) {
    AS(stage.director) OK(ask(ctx, asked, OP_KEEP, 0));
    tyd_request kept = stage.journal[0].kept;
    advance_ms(30);
    AS(PUPPET(1)) EXPECT(tyd_request_answer(ctx, kept, TYD_OK, NUMBER(1)), TYD_NOT_FOUND);
    AS(asked) {
        OK(tyd_request_answer(ctx, kept, TYD_OK, NUMBER(9)));
        EXPECT(tyd_request_answer(ctx, kept, TYD_OK, NUMBER(2)), TYD_NOT_FOUND);
    }
    EXPECT_JOURNAL({0, OP_KEEP, 0}, {30, OP_NUMBER, 9});
}

Test(requests, a_reply_of_a_size_that_the_asker_refuses_comes_as_an_error) {
    AS(stage.director) OK(ask(ctx, asked, OP_KEEP, 0));
    AS(asked) OK(tyd_request_answer(ctx, stage.journal[0].kept, TYD_OK, tyd_bytes_of("abc", 3)));
    expect_outcome(1, TYD_BAD_SIZE);
    EXPECT(stage.journal[1].msg.body.size, 0);
}

Test(requests, a_reply_after_the_deadline_is_dropped_and_counted) {
    AS(stage.director) OK(ask(ctx, asked, OP_KEEP, 0));
    advance_ms(6000);
    AS(asked) OK(tyd_request_answer(ctx, stage.journal[0].kept, TYD_OK, NUMBER(9)));
    EXPECT_JOURNAL({0, OP_KEEP, 0}, {5000, OP_NUMBER, 0});
    expect_outcome(1, TYD_TIMEOUT);
    EXPECT(metric("request_timeouts"), 1);
    EXPECT(metric("late_replies"), 1);
}

Test(requests, each_caller_is_told_when_the_target_stops_or_is_full) {
    AS(stage.director) OK(ask(ctx, asked, OP_KEEP, 0));
    AS(stage.director) {
        for (int i = 0; i < 3; i++) OK(ask(ctx, asked, OP_ECHO, i));
        OK(tyd_stop(ctx, asked));
    }
    EXPECT(stage.entries, 5); /* four outcomes got through a mailbox of two */
    expect_outcome(1, TYD_FULL);
    for (size_t i = 2; i < 5; i++) expect_outcome(i, TYD_STOPPED);
    EXPECT(metric("requests"), 0);
}

Test(requests, one_that_is_refused_at_once_has_no_outcome) {
    AS(stage.director) {
        EXPECT(ask(ctx, (tyd_actor){0}, OP_ECHO, 0), TYD_NOT_FOUND);
        EXPECT(tyd_ask(ctx, &(tyd_ask_def){.to = asked, .opcode = OP_ECHO}), TYD_UNKNOWN_OPCODE);
        for (int i = 0; i < 5; i++) OK(ask(ctx, asked, 1999, 0));
        EXPECT(ask(ctx, asked, OP_ECHO, 0), TYD_LIMIT);
    }
    advance_ms(10000);
    EXPECT(stage.entries, 5);
    EXPECT(metric("limit_requests"), 1);
}

Test(requests, a_saved_copy_of_a_message_can_not_be_answered) {
    AS(stage.director) {
        tyd_msg saved = *stage.lent;
        EXPECT(tyd_reply(ctx, &saved, TYD_NO_BODY), TYD_INVALID);
        EXPECT(tyd_request_keep(ctx, &saved, &(tyd_request){0}), TYD_INVALID);
    }
}

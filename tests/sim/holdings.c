/* What an awaiting handler has been given. */
#include "stage.h"

TestSuite(holdings, .fini = close_stage);

static tyd_actor callee;

static tyd_status use_every_reply(tyd_ctx *ctx) {
    tyd_bytes replies[1000];
    for (int64_t i = 0; i < 1000; i++)
        OK(tyd_call(ctx, callee, OP_ECHO, tyd_bytes_of((int64_t[8]){i}, i % 2 ? 64 : 8),
                    &replies[i]));
    OK(tyd_release(ctx, tyd_bytes_of((const char *)replies[501].data + 64, 0)));
    EXPECT(tyd_release(ctx, NUMBER(1)), TYD_NOT_FOUND);
    OK(tyd_release(ctx, TYD_NO_BODY));
    OK(tyd_call(ctx, callee, OP_ECHO, tyd_bytes_of((int64_t[8]){-1}, 64), &replies[501]));
    for (int64_t i = 0; i < 1000; i++) EXPECT(*(const int64_t *)replies[i].data, i == 501 ? -1 : i);
    return say(ctx, 0);
}

Test(holdings, every_reply_stays_valid_until_it_is_released) {
    OPEN_STAGE();
    callee = PUPPET(0);
    RUN(stage.director, use_every_reply);
    EXPECT(stage.entries, 1002);
}

static tyd_status hoard(tyd_ctx *ctx) {
    static char zeros[TYD_BODY_MAX];
    tyd_bytes most = {zeros, sizeof zeros}, reply;
    for (int i = 0; i < 17; i++) OK(tyd_call(ctx, callee, OP_ECHO, most, NULL));
    for (int i = 0; i < 16; i++) OK(tyd_call(ctx, callee, OP_ECHO, most, &reply));
    size_t served = stage.entries;
    EXPECT(tyd_call(ctx, callee, OP_ECHO, most, NULL), TYD_LIMIT);
    OK(tyd_release(ctx, reply));
    OK(tyd_call(ctx, callee, OP_ECHO, most, &reply));
    EXPECT(stage.entries, served + 1);
    EXPECT(tyd_sleep(ctx, 0), TYD_LIMIT);
    tyd_release_all(ctx);
    OK(tyd_call(ctx, callee, OP_ECHO, most, &reply));
    return say(ctx, 1);
}

Test(holdings, past_the_bound_a_call_is_refused_before_it_is_sent) {
    open_logged_stage((tyd_sim_def){0});
    callee = PUPPET(0);
    RUN(stage.director, hoard);
    EXPECT(stage.journal[stage.entries - 1].opcode, SAID);
    expect_log("let go of them with tyd_release");
}

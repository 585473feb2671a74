/* One actor calls another, and awaits each reply. */
#include "modules/director.h"

enum { OP_BEGIN = OP_FIRST_OWN, OP_INCREMENT };

static tyd_status increment(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    uint64_t next = integer_of(msg) + 1;
    return tyd_reply(ctx, msg, TYD_BODY(next));
}

static tyd_status call_often(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_actor *callee = state;
    uint64_t value = 0;
    for (uint64_t left = integer_of(msg); left > 0; left--) {
        tyd_bytes reply;
        REQUIRE_OK(tyd_call(ctx, *callee, OP_INCREMENT, TYD_BODY(value), &reply));
        value = *(const uint64_t *)reply.data;
        tyd_release(ctx, reply);
    }
    return send_integer(ctx, msg->sender, OP_REPORT, value);
}

round_plan workload_prepare(tyd_ctx *ctx) {
    tyd_actor callee = spawn_away(ctx, 0, "member", TYD_NO_BODY);
    *(tyd_actor *)tyd_module_state(ctx) = spawn_on(ctx, 0, "member", TYD_BODY(callee));
    uint64_t laps = size_setting(ctx, "laps");
    return (round_plan){.messages = laps, .reports = 1, .checksum = laps};
}

void workload_launch(tyd_ctx *ctx) {
    send_integer(ctx, *(tyd_actor *)tyd_module_state(ctx), OP_BEGIN, size_setting(ctx, "laps"));
}

static const tyd_actor_def member_actor = {
    .name = "member",
    .state_size = sizeof(tyd_actor),
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_INCREMENT, increment),
                             {.opcode = OP_BEGIN, .fn = call_often, .awaits = true}),
};

BENCH_MODULE(.name = "call", .actors = TYD_ACTORS(&director_actor, &member_actor),
             .state_size = sizeof(tyd_actor),
             .settings = TYD_SETTINGS(SIZE_SETTING("laps"), DIRECTOR_SETTINGS));

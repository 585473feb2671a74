/* A brain's messages to its own monster. */
#include <criterion/redirect.h>

#include "game/world.h"

TestSuite(brains, .fini = close_world);

enum { OP_HOWL = 3000, OP_UNHANDLED };

static void howl(tyd_ctx *ctx, void *mind) {
    tyd_mind_send(mind, OP_UNHANDLED, 0);
    for (uint64_t i = 1; i <= 20; i++) tyd_mind_send(mind, OP_HOWL, i << 40);
}

static tyd_status hear(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, *(const int64_t *)msg->body.data);
}

static const tyd_actor_def howling_unit = {
    .extends = TYD_UNIT_TYPE,
    .handlers = TYD_HANDLERS({.opcode = OP_HOWL, .fn = hear, .size = sizeof(uint64_t)})};

static const tyd_module_def pack =
    TYD_MODULE_DEF(.name = "pack", .opcodes = TYD_OPCODES({3000, 3099}),
                   .actors = TYD_ACTORS(&howling_unit),
                   .exports = TYD_EXPORTS(
                       TYD_BRAIN("howler", .states = TYD_STATES({"howl", .execute = howl}))));

Test(brains, a_thought_sends_its_first_sixteen_in_order_and_logs_one_with_no_handler) {
    cr_redirect_stderr();
    build_stage((tyd_sim_def){.cores = 1});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = tyd_game_module()}, NULL));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &pack}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    OK(load_table("monsters", "name,brain\nwolf,howler\n"));
    tyd_actor zone = ZONE(.half_size = 100), wolf = UNIT(.zone = zone, .monster = "wolf");
    UNIT(.zone = zone);
    advance_ms(500);

    EXPECT(stage.entries, 15);
    for (size_t i = 0; i < stage.entries; i++) {
        EXPECT(stage.journal[i].actor.bits, wolf.bits);
        EXPECT(stage.journal[i].value, (int64_t)(i + 1) << 40);
    }
    expect_log("the brain of \"wolf\" can't send its unit opcode 3001");
}

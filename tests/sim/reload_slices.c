/* A core goes on serving while its actors switch. Here each takes 100 us of virtual time. */
#include "changes.h"

enum { OP_TELL = 7000, OP_PEEK, CROWD = 2000 };

static int migrations;
static tyd_actor crowd[CROWD];
static int migrations_when_told;

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    tyd_sim_spend(stage.sim, TYD_US(100));
    *(int64_t *)state = *(const int32_t *)old->state.data + 1000;
    if (migrations++ > 0) return TYD_OK;
    post(crowd[CROWD - 1], OP_TELL, 0);
    post(crowd[0], OP_PEEK, CROWD - 2);
    return TYD_OK;
}

static tyd_status tell(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    migrations_when_told = migrations;
    const int64_t *number =
        msg->opcode == OP_PEEK ? tyd_state_of(ctx, crowd[value_in(msg)]) : state;
    return say(ctx, number ? *number : -1);
}

static tyd_status start_slowly(tyd_ctx *ctx, void *state) {
    tyd_sim_spend(stage.sim, TYD_US(100));
    migrations++;
    return TYD_OK;
}

#define HANDLERS .handlers = TYD_HANDLERS({OP_TELL, .fn = tell}, {OP_PEEK, .fn = tell})

static const tyd_actor_def old_scribe = {"scribe", sizeof(int32_t), HANDLERS};
static const tyd_module_def bare = GUILD();
static const tyd_module_def old_build = GUILD(.actors = TYD_ACTORS(&old_scribe));
static const tyd_module_def new_build =
    GUILD(.actors = TYD_ACTORS(&(const tyd_actor_def){"scribe", sizeof(int64_t), HANDLERS,
                                                      .state_version = 1, .on_migrate = migrate}));
static const tyd_module_def extended =
    GUILD(.actors = TYD_ACTORS(
              &old_scribe, &(const tyd_actor_def){.extends = "scribe", .on_start = start_slowly}));

static void open_with_crowd(void) {
    OPEN_STAGE(.limits = &(tyd_limits){.slow_step = TYD_MS(1)});
    CHANGE(&old_build);
    AS(stage.director) {
        for (int32_t i = 0; i < CROWD; i++)
            OK(tyd_spawn(ctx, &(tyd_spawn_def){"scribe", .state = TYD_BODY(i)}, &crowd[i]));
    }
}

TestSuite(reload_slices, .init = open_with_crowd, .fini = close_stage, .timeout = 60);

Test(reload_slices, no_step_is_slow_and_an_actor_that_is_wanted_switches_out_of_turn) {
    CHANGE(&new_build);
    EXPECT(migrations, CROWD);
    EXPECT(metric("limit_slow_step"), 0);
    EXPECT(stage.journal[0].value, 1000 + CROWD - 1);
    EXPECT(stage.journal[1].value, 1000 + CROWD - 2);
    cr_assert(migrations_when_told < 10);
}

Test(reload_slices, nor_is_one_if_they_all_have_mail) {
    OK(tyd_sim_stall(stage.sim, 0, TYD_MS(1)));
    for (int i = 0; i < CROWD; i++) post(crowd[i], OP_TELL, 0);
    CHANGE(&new_build);
    advance_ms(1);
    EXPECT(stage.entries, CROWD + 2);
    for (size_t i = 0; i < stage.entries; i++) cr_assert(stage.journal[i].value >= 1000);
    EXPECT(metric("limit_slow_step"), 0);
}

Test(reload_slices, nor_as_they_gain_an_extension_or_are_retired) {
    CHANGE(&extended);
    EXPECT(migrations, CROWD);
    CHANGE(&bare);
    advance_ms(0);
    EXPECT(metric("actors"), 1);
    EXPECT(metric("limit_slow_step"), 0);
}

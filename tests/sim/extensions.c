/* Modules that share an actor. */
#include "stage.h"

enum { OP_TRAIN = 3000, OP_GREET = 4000, TRAINED = 1, GREETED };

static tyd_status start_status;

static void set_up(void) {
    build_stage((tyd_sim_def){.log_level = TYD_LOG_ERROR});
}

TestSuite(extensions, .init = set_up, .fini = close_stage);

static tyd_status train(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    char *level = state;
    START(.after = TYD_HOURS(1), .group = 1);
    ++*level;
    return tyd_reply(ctx, msg, TYD_BODY(*level));
}

static tyd_status greet(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    EXPECT((uintptr_t)state % 16, 0);
    EXPECT(tyd_timer_cancel_group(ctx, 1), 0);
    OK(tyd_sleep(ctx, 1));
    char greetings = *(char *)state += 10;
    return tyd_reply(ctx, msg, TYD_BODY(greetings));
}

static tyd_status start_training(tyd_ctx *ctx, void *state) {
    return say(ctx, TRAINED);
}

static void stop_training(tyd_ctx *ctx, void *state) {
    say(ctx, -TRAINED);
}

static tyd_status start_greeting(tyd_ctx *ctx, void *state) {
    say(ctx, GREETED);
    return start_status;
}

static void stop_greeting(tyd_ctx *ctx, void *state) {
    say(ctx, -GREETED);
}

static const tyd_actor_def trainee = {
    .extends = "session",
    .state_size = 1,
    .on_start = start_training,
    .on_stop = stop_training,
    .handlers = TYD_HANDLERS({.opcode = OP_TRAIN, .fn = train, .from_client = true}),
};

static const tyd_actor_def greeter = {
    .extends = "session",
    .state_size = 1,
    .on_start = start_greeting,
    .on_stop = stop_greeting,
    .handlers =
        TYD_HANDLERS({.opcode = OP_GREET, .fn = greet, .from_client = true, .awaits = true}),
};

static const tyd_module_def character =
    TYD_MODULE_DEF(.name = "character", .opcodes = TYD_OPCODES({3000, 3999}),
                   .actors = TYD_ACTORS(&trainee));
static const tyd_module_def social =
    TYD_MODULE_DEF(.name = "social", .opcodes = TYD_OPCODES({4000, 4999}),
                   .actors = TYD_ACTORS(&greeter));

static tyd_sim_client *start_with_both(void) {
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &character}, NULL));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &social}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.notes_lives = true;
    tyd_sim_client *client;
    OK(tyd_sim_connect(stage.sim, &client));
    return client;
}

static tyd_frame call(tyd_sim_client *client, uint16_t opcode) {
    tyd_frame frame = {.opcode = opcode, .request = 1};
    OK(tyd_sim_send(client, frame));
    advance_ms(1);
    OK(tyd_sim_receive(client, &frame));
    return frame;
}

Test(extensions, each_module_has_its_own_state_and_groups_in_one_actor) {
    tyd_sim_client *client = start_with_both();
    for (int round = 1; round <= 3; round++) {
        EXPECT(*(const char *)call(client, OP_TRAIN).body.data, round);
        EXPECT(*(const char *)call(client, OP_GREET).body.data, 10 * round);
    }
    EXPECT(metric("actors"), 2); /* with the director */
    tyd_sim_disconnect(client);
    advance_ms(1);
    EXPECT_JOURNAL({0, STARTED, 0}, {0, SAID, TRAINED}, {0, SAID, GREETED}, {6, SAID, -GREETED},
                   {6, SAID, -TRAINED}, {6, STOPPED, 0});
}

Test(extensions, if_one_fails_to_start_only_those_before_it_are_stopped) {
    start_status = 1234;
    EXPECT(call(start_with_both(), OP_TRAIN).status, TYD_STOPPED);
    EXPECT_JOURNAL({0, STARTED, 0}, {0, SAID, TRAINED}, {0, SAID, GREETED}, {0, SAID, -TRAINED},
                   {0, STOPPED, 1234});
}

static void expect_refusal(tyd_actor_def bad, const char *cause) {
    tyd_module_def module = TYD_MODULE_DEF(.name = "bad", .opcodes = TYD_OPCODES({3000, 3999}),
                                           .actors = TYD_ACTORS(&trainee, &bad));
    tyd_error error;
    cr_assert_neq(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &module}, &error),
                  TYD_OK);
    cr_assert(strstr(error.message, cause), "%s", error.message);
}

Test(extensions, a_bad_one_is_refused_and_leaves_the_type_as_it_was) {
    expect_refusal((tyd_actor_def){.extends = "hero"}, "\"hero\", which no module has; load");
    expect_refusal((tyd_actor_def){.extends = "session", .mailbox = 5}, "no name, route, mailbox");
    expect_refusal((tyd_actor_def){.extends = "session",
                                   .handlers = TYD_HANDLERS({.opcode = 1500, .fn = train})},
                   "opcode 1500 is outside the module's opcode ranges");
    EXPECT(*(const char *)call(start_with_both(), OP_TRAIN).body.data, 1);
    EXPECT_JOURNAL({0, STARTED, 0}, {0, SAID, TRAINED}, {0, SAID, GREETED});
}

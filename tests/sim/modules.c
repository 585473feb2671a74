/* Loading modules, their hooks, settings and exports, and the order of start-up and shutdown. */
#include "stage.h"

static void build_two_cores(void) {
    build_stage((tyd_sim_def){.cores = 2, .log_level = TYD_LOG_ERROR});
}

TestSuite(modules, .init = build_two_cores, .fini = close_stage);

static tyd_status nothing(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return TYD_OK;
}

static void expect_refusal(tyd_load_def load, const char *words) {
    tyd_error error = {""};
    cr_assert_neq(tyd_runtime_load(stage.runtime, &load, &error), TYD_OK, "accepted: %s", words);
    cr_assert(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
}

#define MODULE(...) (&(tyd_module_def)TYD_MODULE_DEF(__VA_ARGS__))
#define REFUSED(words, ...) expect_refusal((tyd_load_def){.module = MODULE(__VA_ARGS__)}, words)
#define WITH_TYPE(...)                                 \
    .name = "m", .opcodes = TYD_OPCODES({2000, 2009}), \
    .actors = TYD_ACTORS(&(tyd_actor_def){__VA_ARGS__})
#define WITH_HANDLERS(...) \
    WITH_TYPE(.name = "t", .route = TYD_SERVICE, .handlers = TYD_HANDLERS(__VA_ARGS__))

Test(modules, a_wrong_descriptor_is_refused_with_its_cause_and_leaves_nothing) {
    REFUSED("needs a name", .version = "1");
    REFUSED("\"puppets\" is loaded already", .name = "puppets");
    REFUSED("\"m\" claims opcodes 1999-2999, which overlap 1000-1999 of module \"puppets\"",
            .name = "m", .opcodes = TYD_OPCODES({3000, 3001}, {1999, 2999}));
    REFUSED("from 100 or more", .name = "m", .opcodes = TYD_OPCODES({99, 120}));
    REFUSED("both have an actor type \"puppet\"", WITH_TYPE(.name = "puppet"));
    REFUSED("opcode 2010 is outside", WITH_HANDLERS({.opcode = 2010, .fn = nothing}));
    REFUSED("opcode 2000 has no function", WITH_HANDLERS({.opcode = 2000}));
    REFUSED("opcode 2000 has two handlers",
            WITH_HANDLERS({.opcode = 2000, .fn = nothing, .from_client = true},
                          {.opcode = 2000, .fn = nothing}));
    REFUSED("both a size and a range",
            WITH_HANDLERS({.opcode = 2000, .fn = nothing, .size = 1, .max_size = 2}));
    REFUSED("needs a route",
            WITH_TYPE(.name = "t", .handlers = TYD_HANDLERS(
                                       {.opcode = 2000, .fn = nothing, .from_client = true})));
    REFUSED("has before_login, so it needs from_client",
            WITH_HANDLERS({.opcode = 2000, .fn = nothing, .before_login = true}));
    REFUSED("metric 1 needs a name", .name = "m", .metrics = TYD_METRICS({.name = "Gold coins"}));
    REFUSED("an ending that Prometheus adds", .name = "m",
            .metrics = TYD_METRICS({.name = "a_total"}));
    REFUSED("a metric \"a\" already", .name = "m",
            .metrics = TYD_METRICS({.name = "a"}, {.name = "a"}));
    REFUSED("each above the last", .name = "m",
            .metrics = TYD_METRICS({"a", "", TYD_HISTOGRAM, TYD_BOUNDS(2, 2)}));
    REFUSED("exported already", .name = "m",
            .exports = TYD_EXPORTS({"kind", "x", "", 1}, {"kind", "x", "", 1}));
    expect_refusal((tyd_load_def){.module = &(tyd_module_def){.built_for = "9.9.9"}}, "rebuild it");
    expect_refusal((tyd_load_def){.path = "./missing.so"}, "/missing.so: No such file");

    const tyd_module_def *good =
        MODULE(WITH_HANDLERS({.opcode = 2000, .fn = nothing, .from_client = true}),
               .exports = TYD_EXPORTS({"kind", "x", "", 1}));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = good}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    expect_refusal((tyd_load_def){.module = good}, "is loaded already");
    close_stage();
}

static int cores_started, cores_stopped;
static tyd_status start_result;
static const int32_t exported = 42;

static tyd_status start_module(tyd_ctx *ctx, void *state) {
    EXPECT(*(int *)state, 0);
    cr_assert(state == tyd_module_state(ctx));
    EXPECT(tyd_setting_integer(ctx, "size"), 7);
    EXPECT(tyd_setting_integer(ctx, "loud"), 1);
    cr_assert_str_eq(tyd_setting_text(ctx, "motto"), "hello");
    EXPECT(tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_NOTE}, NULL), TYD_INVALID);

    int32_t longer[2] = {-1, -1};
    OK(tyd_export_find(ctx, "number", "answer", longer, sizeof longer));
    cr_assert(longer[0] == 42 && longer[1] == 0);
    EXPECT(tyd_export_find(ctx, "word", "answer", longer, sizeof longer), TYD_NOT_FOUND);

    if (tyd_core_index(ctx) == 1 && start_result != TYD_OK) return start_result;
    *(int *)state = ++cores_started;
    return tyd_send(ctx, tyd_find(ctx, "director"), OP_NOTE, TYD_NO_BODY);
}

static void stop_module(tyd_ctx *ctx, void *state) {
    cores_stopped += *(int *)state != 0;
}

static const tyd_module_def hooked =
    TYD_MODULE_DEF(.name = "hooked", .state_size = sizeof(int), .on_start = start_module,
                   .on_stop = stop_module,
                   .exports = TYD_EXPORTS({"number", "answer", &exported, sizeof exported}),
                   .settings =
                       TYD_SETTINGS({.name = "size", .kind = TYD_INTEGER, .min = 1, .max = 9},
                                    {.name = "loud", .kind = TYD_BOOLEAN, .fallback = "true"},
                                    {.name = "motto", .fallback = "hello"}));

#define HOOKED(...)                                                        \
    (tyd_load_def) {                                                       \
        .module = &hooked, .settings = TYD_ITEMS(tyd_setting, __VA_ARGS__) \
    }

Test(modules, settings_are_checked_against_their_declarations) {
    expect_refusal((tyd_load_def){.module = &hooked}, "needs the setting \"size\"");
    expect_refusal(
        HOOKED({"szie", "1", "game.json:4"}),
        "game.json:4: module \"hooked\" has no setting \"szie\"; did you mean \"size\"?");
    expect_refusal(HOOKED({"size", "10", NULL}), "a whole number from 1 to 9, not \"10\"");
    expect_refusal(HOOKED({"size", "1.5", NULL}), "a whole number");
    expect_refusal(HOOKED({"size", "1", NULL}, {"loud", "yes", NULL}), "true or false");
}

Test(modules, hooks_run_once_on_each_core_around_the_actors) {
    OK(tyd_runtime_load(stage.runtime, &HOOKED({"size", "7", NULL}), NULL));
    stage.notes_lives = true;
    OK(tyd_runtime_start(stage.runtime, NULL));
    EXPECT(cores_started, 2);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(cores_stopped, 2);
    EXPECT_JOURNAL({0, STARTED, 0}, {0, OP_NOTE, 0}, {0, OP_NOTE, 0}, {0, STOPPED, 0});
}

Test(modules, a_hook_that_fails_fails_the_start_and_only_what_started_is_stopped) {
    OK(tyd_runtime_load(stage.runtime, &HOOKED({"size", "7", NULL}), NULL));
    stage.notes_lives = true;
    start_result = 1234;
    tyd_error error;
    EXPECT(tyd_runtime_start(stage.runtime, &error), 1234);
    cr_assert(strstr(error.message, "\"hooked\" failed to start on core 1"), "%s", error.message);
    EXPECT(cores_stopped, 1);
    EXPECT(stage.entries, 0);
}

static void say_goodbye(tyd_ctx *ctx, const entry *last) {
    if (last->opcode != STOPPED || last->actor.bits == stage.director.bits) return;
    OK(tyd_send(ctx, stage.director, OP_NOTE, NUMBER(99)));
    EXPECT(tyd_spawn(ctx, &(tyd_spawn_def){.type = "puppet"}, NULL), TYD_STOPPED);
}

Test(modules, shutdown_drains_then_stops_actors_then_services) {
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    tyd_actor actor = PUPPET(1);
    stage.notes_lives = true;
    stage.hook = say_goodbye;
    OK(tyd_post(stage.runtime, actor, OP_NOTE, NUMBER(1)));
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT_JOURNAL({0, OP_NOTE, 1}, {0, STOPPED, 0}, {0, OP_NOTE, 99}, {0, STOPPED, 0});
    EXPECT(tyd_post(stage.runtime, actor, OP_NOTE, TYD_NO_BODY), TYD_STOPPED);
}

static void stop_slowly(tyd_ctx *ctx, const entry *last) {
    EXPECT(cores_stopped & 1, 0);
    tyd_sim_spend(stage.sim, TYD_MS(10));
}

static void stop_core_0(tyd_ctx *ctx, void *state) {
    cores_stopped += tyd_core_index(ctx) == 0;
}

Test(modules, a_stop_hook_never_runs_before_its_cores_actors_though_time_runs_out) {
    static const tyd_module_def module = TYD_MODULE_DEF(.name = "last", .on_stop = stop_core_0);
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &module}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    AS(tyd_runtime_find(stage.runtime, "director")) {
        for (int i = 0; i < 1000; i++) OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = "puppet"}, NULL));
    }
    stage.notes_lives = true;
    stage.hook = stop_slowly;
    EXPECT(tyd_runtime_stop(stage.runtime, NULL), TYD_TIMEOUT);
}

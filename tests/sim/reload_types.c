/* Reloads that add actor types, retire them, and bring them back. */
#include "changes.h"

enum { OP_COUNT = 7000, OP_NAP, OP_CRASH, OP_GREET, OP_STEER };

static tyd_status count(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, NUMBER(++*(int64_t *)state));
}

static tyd_status nap(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_status status = tyd_sleep(ctx, TYD_MS(value_in(msg)));
    say(ctx, status);
    return status;
}

static tyd_status crash(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_fail(ctx, TYD_FAILED);
}

static void say_goodbye(tyd_ctx *ctx, void *state) {
    say(ctx, 100 + *(int64_t *)state);
}

static void say_goodbye_slowly(tyd_ctx *ctx, void *state) {
    OK(tyd_sleep(ctx, TYD_MS(10)));
    say_goodbye(ctx, state);
}

#define COUNTER(...)                                                               \
    &(const tyd_actor_def) {                                                       \
        .state_size = sizeof(int64_t),                                             \
        .handlers = TYD_HANDLERS({OP_COUNT, .fn = count}, {OP_CRASH, .fn = crash}, \
                                 {OP_NAP, .fn = nap, .awaits = true}),             \
        __VA_ARGS__                                                                \
    }
#define GREETER(title, way, opcode)                                              \
    &(const tyd_actor_def) {                                                     \
        title, sizeof(int64_t),                                                  \
            .route = (way), .on_stop = say_goodbye,                              \
            .handlers = TYD_HANDLERS({opcode, .fn = count, .from_client = true}) \
    }
#define SCRIBE COUNTER(.name = "scribe", .on_stop = say_goodbye)
#define HERALD COUNTER(.name = "herald", .route = TYD_SERVICE, .on_stop = say_goodbye)

static const tyd_module_def bare = GUILD();
static const tyd_module_def with_scribe = GUILD(.actors = TYD_ACTORS(SCRIBE));
static const tyd_module_def with_both = GUILD(.actors = TYD_ACTORS(HERALD, SCRIBE));
static const tyd_module_def with_both_swapped = GUILD(.actors = TYD_ACTORS(SCRIBE, HERALD));

static void open_guild(void) {
    OPEN_STAGE(.cores = 2);
    CHANGE(&bare);
}

static tyd_actor herald(void) {
    return tyd_runtime_find(stage.runtime, "herald");
}

TestSuite(reload_types, .init = open_guild, .fini = close_stage, .timeout = 60);

Test(reload_types, are_added_in_any_order_and_keep_their_actors) {
    CHANGE(&with_scribe);
    tyd_actor scribe = spawn_on(1, "scribe");
    EXPECT(answer_of(scribe, OP_COUNT, 0), 1);
    CHANGE(&with_both);
    EXPECT(answer_of(herald(), OP_COUNT, 0), 1);
    CHANGE(&with_both_swapped);
    EXPECT(answer_of(scribe, OP_COUNT, 0), 2);
    EXPECT(answer_of(herald(), OP_COUNT, 0), 2);
    EXPECT(stage.entries, 0);
}

Test(reload_types, the_actors_of_one_that_is_retired_stop_on_their_old_code) {
    CHANGE(&with_both);
    tyd_actor idle = spawn_on(0, "scribe"), busy = spawn_on(1, "scribe");
    EXPECT(answer_of(idle, OP_COUNT, 0), 1);
    post(busy, OP_NAP, 50);
    AS(stage.director) OK(tyd_ask(ctx, &(tyd_ask_def){busy, OP_COUNT, .reply_opcode = OP_NOTE}));
    CHANGE(&bare);
    advance_ms(0);
    int64_t said = 0;
    for (size_t i = 0; i < stage.entries; i++) said += stage.journal[i].value;
    EXPECT(said, 101 + 100 + 100 + TYD_CANCELLED);
    EXPECT(metric("undelivered_stopped"), 1);
    EXPECT(metric("actors"), 1);
    EXPECT(herald().bits, 0);
    EXPECT(module_named("guild").older_builds, 0);
    AS(stage.director)
    EXPECT(tyd_spawn(ctx, &(tyd_spawn_def){.type = "scribe"}, NULL), TYD_NOT_FOUND);
}

static const tyd_module_def with_slow_herald =
    GUILD(.actors = TYD_ACTORS(COUNTER(.name = "herald", .route = TYD_SERVICE,
                                       .on_stop = say_goodbye_slowly, .stop_awaits = true)));

Test(reload_types, a_service_comes_back_anew_while_its_former_self_is_still_stopping) {
    CHANGE(&with_slow_herald);
    tyd_actor former = herald();
    EXPECT(answer_of(former, OP_COUNT, 0), 1);
    CHANGE(&bare);
    CHANGE(&with_both);
    cr_assert(herald().bits != former.bits);
    EXPECT(answer_of(herald(), OP_COUNT, 0), 1);
    advance_ms(20);
    EXPECT_JOURNAL({10, SAID, 101});
    EXPECT(answer_of(herald(), OP_COUNT, 0), 2);
}

Test(reload_types, a_service_is_refused_if_an_actor_has_its_name) {
    AS(stage.director) OK(tyd_spawn(ctx, &(tyd_spawn_def){"puppet", .name = "herald"}, NULL));
    EXPECT_COMPLAINT(try_change(&with_both), TYD_EXISTS, "\"herald\": an actor has that name");
}

Test(reload_types, a_spawn_on_its_way_when_its_type_is_retired_gets_a_notice) {
    CHANGE(&with_scribe);
    OK(tyd_sim_stall(stage.sim, 1, TYD_MS(5)));
    spawn_on(1, "scribe");
    CHANGE(&bare);
    advance_ms(0);
    EXPECT_JOURNAL({5, NOTICE, 1});
    EXPECT(last_entry()->notice.reason, TYD_NOT_FOUND);
}

static const tyd_module_def with_routes =
    GUILD(.actors = TYD_ACTORS(GREETER("greeter", TYD_PER_CLIENT, OP_GREET),
                               GREETER("mount", TYD_BOUND, OP_STEER)));

Test(reload_types, a_client_that_is_connected_reaches_new_routes_and_not_retired_ones) {
    tyd_client id;
    tyd_sim_client *client = join_stage(&id);
    for (int round = 0; round < 2; round++) {
        EXPECT(call(client, OP_GREET, TYD_NO_BODY), TYD_UNKNOWN_OPCODE);
        CHANGE(&with_routes);
        OK(call(client, OP_GREET, TYD_NO_BODY));
        EXPECT(call(client, OP_STEER, TYD_NO_BODY), round == 0 ? TYD_NOT_BOUND : TYD_NOT_FOUND);
        tyd_actor mount = spawn_on(1, "mount");
        AS(stage.director) OK(tyd_client_bind(ctx, id, "mount", mount));
        OK(call(client, OP_STEER, TYD_NO_BODY));
        OK(call(client, OP_SESSION_ECHO, TYD_NO_BODY));
        stage.entries = 0;
        CHANGE(&bare);
        advance_ms(0);
        EXPECT_JOURNAL({0, SAID, 101}, {0, SAID, 101});
    }
}

static const tyd_module_def with_scribe_as_service =
    GUILD(.actors = TYD_ACTORS(COUNTER(.name = "scribe", .route = TYD_SERVICE)));

Test(reload_types, a_route_changes_by_way_of_a_retirement) {
    CHANGE(&with_scribe);
    EXPECT_COMPLAINT(try_change(&with_scribe_as_service), TYD_CONFLICT,
                     "leave it out of one reload");
    CHANGE(&bare);
    CHANGE(&with_scribe_as_service);
    EXPECT(answer_of(tyd_runtime_find(stage.runtime, "scribe"), OP_COUNT, 0), 1);
}

static const tyd_module_def with_restarts =
    GUILD(.actors = TYD_ACTORS(COUNTER(.name = "scribe", .restarts = 1),
                               COUNTER(.name = "herald", .route = TYD_SERVICE, .restarts = 1)));

Test(reload_types, new_restarts_are_for_services_and_for_actors_that_are_spawned_later) {
    CHANGE(&with_both);
    tyd_actor early = spawn_on(0, "scribe");
    CHANGE(&with_restarts);
    tyd_actor all[] = {early, spawn_on(0, "scribe"), herald()};
    for (size_t i = 0; i < 3; i++) post(all[i], OP_CRASH, 0);
    advance_ms(200);
    for (size_t i = 0; i < 3; i++) EXPECT(answer_of(all[i], OP_COUNT, 0), i ? 1 : -TYD_NOT_FOUND);
}

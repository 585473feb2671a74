/* Reloads that add extensions to a type that has live actors, and retire them. */
#include "changes.h"

enum { OP_RANK = 7000, OP_PEEK, BEGAN = 100, ENDED = 200 };

typedef struct {
    int64_t rank;
    char banner[100];
} badge;

static tyd_status refusal;

static tyd_status pin_on(tyd_ctx *ctx, void *state) {
    EXPECT(((badge *)state)->rank, 0);
    ((badge *)state)->rank = 10;
    say(ctx, BEGAN);
    return refusal;
}

static void take_off(tyd_ctx *ctx, void *state) {
    say(ctx, ENDED + ((badge *)state)->rank);
}

static tyd_status pin_on_slowly(tyd_ctx *ctx, void *state) {
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    return pin_on(ctx, state);
}

static void take_off_slowly(tyd_ctx *ctx, void *state) {
    OK(tyd_sleep(ctx, TYD_MS(5)));
    take_off(ctx, state);
}

static tyd_status promote(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    cr_assert(tyd_state_of(ctx, tyd_self(ctx)) == state);
    return tyd_reply(ctx, msg, NUMBER(++((badge *)state)->rank));
}

static tyd_status double_rank(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    ((badge *)state)->rank = 2 * ((const badge *)old->state.data)->rank;
    return TYD_OK;
}

#define BADGE(type, ...)                                                                 \
    GUILD(.actors = TYD_ACTORS(                                                          \
              &(const tyd_actor_def){.extends = (type),                                  \
                                     .state_size = sizeof(badge),                        \
                                     .handlers = TYD_HANDLERS({OP_RANK, .fn = promote}), \
                                     __VA_ARGS__}))
#define QUICK .on_start = pin_on, .on_stop = take_off

static const tyd_module_def bare = GUILD();
static const tyd_module_def badged = BADGE("puppet", QUICK);
static const tyd_module_def rebadged =
    BADGE("puppet", QUICK, .state_version = 1, .on_migrate = double_rank);
static const tyd_module_def slowly_badged =
    BADGE("puppet", .on_start = pin_on_slowly, .on_stop = take_off_slowly, .start_awaits = true,
          .stop_awaits = true);
static const tyd_module_def badged_phoenix = BADGE("phoenix", QUICK);

static void open_guild(void) {
    OPEN_STAGE(.cores = 2);
    CHANGE(&bare);
}

TestSuite(reload_extensions, .init = open_guild, .fini = close_stage, .timeout = 60);

Test(reload_extensions, start_in_live_actors_whose_state_stays_where_it_is) {
    tyd_actor puppet = PUPPET(1);
    void *before = NULL;
    AS(puppet) before = tyd_state_of(ctx, puppet);
    CHANGE(&badged);
    EXPECT_JOURNAL({0, SAID, BEGAN});
    AS(puppet) cr_assert(tyd_state_of(ctx, puppet) == before);
    EXPECT(answer_of(puppet, OP_RANK, 0), 11);

    tyd_actor later = PUPPET(0);
    EXPECT(answer_of(later, OP_RANK, 0), 11);
    CHANGE(&rebadged);
    EXPECT(answer_of(puppet, OP_RANK, 0), 23);
    AS(stage.director) OK(tyd_stop(ctx, later));
    EXPECT_JOURNAL({0, SAID, BEGAN}, {0, SAID, BEGAN}, {0, SAID, ENDED + 22});
}

Test(reload_extensions, stop_when_retired_and_start_afresh_when_brought_back) {
    tyd_actor puppet = PUPPET(1);
    for (int round = 0; round < 300; round++, stage.entries = 0) {
        CHANGE(&badged);
        EXPECT(answer_of(puppet, OP_RANK, 0), 11);
        CHANGE(&bare);
        EXPECT(answer_of(puppet, OP_RANK, 0), -TYD_UNKNOWN_OPCODE);
        EXPECT_JOURNAL({0, SAID, BEGAN}, {0, SAID, ENDED + 11});
    }
    AS(stage.director) OK(tyd_stop(ctx, puppet));
    EXPECT(stage.entries, 0);
}

Test(reload_extensions, hooks_that_await_come_before_the_next_message) {
    tyd_actor puppet = PUPPET(1);
    CHANGE(&slowly_badged);
    EXPECT(answer_of(puppet, OP_RANK, 0), 11);
    CHANGE(&bare);
    post(puppet, OP_NOTE, 7);
    advance_ms(1);
    EXPECT(module_named("guild").older_builds, 1);
    CHANGE(&badged);
    advance_ms(10);
    EXPECT_JOURNAL({5, SAID, BEGAN}, {10, SAID, ENDED + 11}, {10, SAID, BEGAN}, {10, OP_NOTE, 7});
    EXPECT(module_named("guild").older_builds, 0);
}

Test(reload_extensions, an_actor_that_waits_through_a_retirement_and_a_return_has_both) {
    tyd_actor puppet = PUPPET(1);
    CHANGE(&badged);
    post(puppet, OP_DOZE, 10);
    advance_ms(1);
    CHANGE(&bare);
    CHANGE(&badged);
    EXPECT(answer_of(puppet, OP_RANK, 0), 11);
    EXPECT_JOURNAL({0, SAID, BEGAN}, {10, OP_DOZE, 10}, {10, SAID, ENDED + 10}, {10, SAID, BEGAN});
}

Test(reload_extensions, one_that_fails_to_start_fails_its_actor_and_is_not_stopped) {
    tyd_actor phoenix = spawn_on(1, "phoenix");
    refusal = TYD_REFUSED;
    CHANGE(&badged_phoenix);
    EXPECT(change_result.actors_failed, 1);
    refusal = TYD_OK;
    EXPECT(answer_of(phoenix, OP_RANK, 0), 11);
    EXPECT_JOURNAL({0, SAID, BEGAN}, {100, SAID, BEGAN});
}

static tyd_status listen_in(tyd_ctx *ctx, void *state) {
    return tyd_subscribe(ctx, tyd_topic_of(7900, 0), OP_NOTE);
}

static const tyd_module_def listening = BADGE("puppet", .on_start = listen_in);

Test(reload_extensions, the_subscriptions_of_a_retired_one_end_with_it) {
    PUPPET(1);
    CHANGE(&listening);
    EXPECT(metric("subscriptions"), 1);
    CHANGE(&bare);
    EXPECT(metric("subscriptions"), 0);
}

static tyd_status say_client(tyd_ctx *ctx, void *state) {
    return say(ctx, (int64_t)tyd_start_client(ctx).bits);
}

static const tyd_module_def greeting = BADGE("session", .on_start = say_client);

Test(reload_extensions, one_that_starts_in_a_clients_actor_is_told_which_client) {
    tyd_client id;
    join_stage(&id);
    stage.entries = 0;
    CHANGE(&greeting);
    EXPECT_JOURNAL({0, SAID, (int64_t)id.bits});
}

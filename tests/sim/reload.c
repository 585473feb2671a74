/* Reloads of a module "bank", whose builds are drawn up here. Each says 1000 times its number. */
#include "stage.h"

enum { OP_TELL = 3000, OP_NAP, OP_FORK, OP_WORK, OP_RESULT, OP_PEEK, OP_CRASH, OP_NEW };

typedef struct {
    int32_t coins;
} purse_1;

typedef struct {
    char inscription[200];
    int64_t cents;
} purse_2;

static int64_t coins_1(const void *state) {
    return ((const purse_1 *)state)->coins;
}

static int64_t coins_2(const void *state) {
    return ((const purse_2 *)state)->cents / 100;
}

static int64_t number_in(const tyd_msg *msg) {
    return *(const int64_t *)msg->body.data;
}

#define BUILD(n)                                                                \
    static tyd_status tell_##n(tyd_ctx *ctx, void *state, const tyd_msg *msg) { \
        return say(ctx, INT64_C(1000) * (n) + coins_##n(state));                \
    }                                                                           \
    static tyd_status nap_##n(tyd_ctx *ctx, void *state, const tyd_msg *msg) {  \
        OK(tyd_sleep(ctx, TYD_MS(number_in(msg))));                             \
        OK(tyd_sleep(ctx, TYD_MS(1)));                                          \
        return tell_##n(ctx, state, msg);                                       \
    }                                                                           \
    static tyd_status work_##n(tyd_job *job, tyd_bytes input) {                 \
        tyd_sim_spend(stage.sim, TYD_MS(10));                                   \
        return tyd_job_reply(job, NUMBER(INT64_C(1000) * (n)));                 \
    }
BUILD(1)
BUILD(2)

/* After a sleep, spawns a purse of 7 coins on a core, and has it tell. */
static tyd_status fork_1(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    OK(tyd_sleep(ctx, TYD_MS(5)));
    tyd_spawn_def def = {"purse", .state = TYD_BODY((purse_1){7}), .place = TYD_ON_CORE,
                         .core = (uint32_t)number_in(msg)};
    tyd_actor child;
    OK(tyd_spawn(ctx, &def, &child));
    return tyd_send(ctx, child, OP_TELL, TYD_NO_BODY);
}

static tyd_status offload(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    OK(tyd_sleep(ctx, TYD_MS(number_in(msg))));
    return tyd_work_ask(ctx, &(tyd_work_ask_def){"count", .reply_opcode = OP_RESULT});
}

static tyd_status result(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, number_in(msg));
}

static tyd_status peek(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, tyd_state_of(ctx, (tyd_actor){(uint64_t)number_in(msg)}) != NULL);
}

static tyd_status crash(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_fail(ctx, TYD_FAILED);
}

static int migrations;

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    EXPECT(old->version, 1);
    EXPECT(old->state.size, sizeof(purse_1));
    EXPECT(((purse_2 *)state)->inscription[0], 0);
    migrations++;
    ((purse_2 *)state)->cents = 100 * coins_1(old->state.data);
    return coins_1(old->state.data) == 13 ? TYD_INVALID : TYD_OK;
}

typedef struct {
    tyd_handler_def handlers[OP_NEW - OP_TELL + 1];
    tyd_actor_def purse;
    const tyd_actor_def *actors[2];
    tyd_work_def work;
    tyd_export_def exports[3];
    tyd_module_def module;
} blueprint;

static blueprint *draw(int number) {
    static blueprint all[64];
    static size_t count;
    blueprint *self = &all[count++];
    bool is_first = number == 1;
    *self = (blueprint){
        {{OP_TELL, .fn = is_first ? tell_1 : tell_2},
         {OP_NAP, .awaits = true, .size = 8, .fn = is_first ? nap_1 : nap_2},
         {OP_FORK, .awaits = true, .fn = fork_1},
         {OP_WORK, .awaits = true, .fn = offload},
         {OP_RESULT, .fn = result},
         {OP_PEEK, .fn = peek},
         {OP_CRASH, .fn = crash},
         {OP_NEW, .fn = tell_2}},
        {"purse", is_first ? sizeof(purse_1) : sizeof(purse_2),
         .handlers = {self->handlers, OP_NEW - OP_TELL + !is_first}, .restarts = 1,
         .state_version = number, .on_migrate = migrate},
        {&self->purse},
        {is_first ? work_1 : work_2},
        {{"work", "count", &self->work, sizeof self->work}},
        TYD_MODULE_DEF(.name = "bank", .actors = {self->actors, 1}, .exports = {self->exports, 1})};
    static const tyd_opcode_range range = {3000, 3099};
    self->module.opcodes.items = &range;
    self->module.opcodes.count = 1;
    return self;
}

static tyd_error error;
static tyd_reload_result outcome;

static void open_bank(const blueprint *first) {
    build_stage((tyd_sim_def){.cores = 2, .log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &first->module}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    migrations = 0;
}

static tyd_status reload(const blueprint *next) {
    return tyd_runtime_reload(stage.runtime, &(tyd_reload_def){"bank", .module = &next->module}, 1,
                              &outcome, &error);
}

static tyd_actor purse_on(uint32_t core, int32_t coins) {
    tyd_actor actor = {0};
    tyd_spawn_def def = {"purse", .state = TYD_BODY(coins), .place = TYD_ON_CORE, .core = core};
    AS(stage.director) OK(tyd_spawn(ctx, &def, &actor));
    return actor;
}

static tyd_module_info bank(void) {
    tyd_module_info info;
    cr_assert(tyd_module_read(stage.runtime, 1, &info) == TYD_OK);
    return info;
}

TestSuite(reload, .fini = close_stage, .timeout = 60);

Test(reload, state_migrates_and_the_next_message_gets_the_new_code) {
    ON_EACH_CORE {
        open_bank(draw(1));
        tyd_actor purse = purse_on(core, 5);
        post(purse, OP_TELL, 0);
        advance_ms(1);
        OK(reload(draw(2)));
        post(purse, OP_TELL, 0);
        post(purse, OP_NEW, 0);
        advance_ms(0);
        EXPECT_JOURNAL({0, SAID, 1005}, {1, SAID, 2005}, {1, SAID, 2005});
        EXPECT(bank().reloads, 1);
        EXPECT(bank().older_builds, 0);
        OK(reload(draw(2)));
        EXPECT(migrations, 1);
    }
}

Test(reload, a_handler_that_waits_ends_on_the_old_code_and_its_mail_gets_the_new) {
    open_bank(draw(1));
    tyd_actor purse = purse_on(1, 5), other = purse_on(1, 6);
    post(purse, OP_NAP, 10);
    post(purse, OP_TELL, 0);
    advance_ms(1);
    blueprint *next = draw(2);
    next->handlers[OP_NAP - OP_TELL] = (tyd_handler_def){OP_NAP, .fn = tell_2}; /* can't await */
    OK(reload(draw(2)));
    OK(reload(next));
    EXPECT(bank().older_builds, 1);

    post(purse, OP_NEW, 0);
    post(other, OP_PEEK, (int64_t)purse.bits);
    advance_ms(20);
    post(other, OP_PEEK, (int64_t)purse.bits);
    advance_ms(0);
    EXPECT_JOURNAL({1, SAID, false}, {11, SAID, 1005}, {11, SAID, 2005}, {11, SAID, 2005},
                   {21, SAID, true});
    EXPECT(bank().older_builds, 0);
}

static tyd_status start_timers(tyd_ctx *ctx, void *state) {
    OK(tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_MS(10), .count = 2, .opcode = OP_TELL},
                       NULL));
    return tyd_timer_start(
        ctx, &(tyd_timer_def){.after = TYD_MS(30), .opcode = OP_RESULT, .work = "count"}, NULL);
}

Test(reload, timers_keep_their_time_whatever_the_order_of_handlers_and_exports) {
    blueprint *first = draw(1), *next = draw(2);
    first->purse.on_start = start_timers;
    open_bank(first);
    purse_on(0, 5);
    advance_ms(15);
    tyd_handler_def tell = next->handlers[0];
    next->handlers[0] = next->handlers[OP_CRASH - OP_TELL];
    next->handlers[OP_CRASH - OP_TELL] = tell;
    next->exports[1] = next->exports[0];
    next->exports[0] = (tyd_export_def){"work", "added", &first->work, sizeof first->work};
    next->module.exports.count = 2;
    OK(reload(next));
    advance_ms(50);
    EXPECT_JOURNAL({10, SAID, 1005}, {20, SAID, 2005}, {40, SAID, 2000});
    AS(stage.director) {
        cr_assert_str_eq(tyd_export_at(ctx, 1)->def.name, "count");
        cr_assert_str_eq(tyd_export_at(ctx, 2)->def.name, "added");
    }
}

Test(reload, jobs_run_the_code_that_asked_for_them_and_keep_it_loaded) {
    open_bank(draw(1));
    post(purse_on(0, 1), OP_WORK, 1);
    post(purse_on(1, 1), OP_WORK, 5);
    advance_ms(2);
    OK(reload(draw(2)));
    advance_ms(10);
    EXPECT(bank().older_builds, 1);
    advance_ms(10);
    EXPECT_JOURNAL({11, SAID, 1000}, {15, SAID, 1000});
    EXPECT(bank().older_builds, 0);
}

Test(reload, state_that_old_code_spawns_with_is_migrated) {
    ON_EACH_CORE {
        open_bank(draw(1));
        post(purse_on(0, 1), OP_FORK, core);
        advance_ms(1);
        OK(reload(draw(2)));
        advance_ms(10);
        EXPECT_JOURNAL({5, SAID, 2007});
    }
}

Test(reload, state_that_an_actor_restarts_with_is_migrated) {
    for (int fails_first = 0; fails_first < 2; fails_first++, close_stage()) {
        open_bank(draw(1));
        tyd_actor purse = purse_on(0, 5);
        if (fails_first) post(purse, OP_CRASH, 0);
        advance_ms(0);
        OK(reload(draw(2)));
        if (!fails_first) post(purse, OP_CRASH, 0);
        post(purse, OP_TELL, 0);
        advance_ms(200);
        EXPECT_JOURNAL({100, SAID, 2005});
    }
}

Test(reload, a_later_build_must_keep_the_hook_that_older_state_still_needs) {
    open_bank(draw(1));
    tyd_actor napper = purse_on(0, 5), crasher = purse_on(1, 6);
    post(napper, OP_NAP, 10);
    advance_ms(1);
    OK(reload(draw(2)));
    blueprint *tidied = draw(2);
    tidied->purse.on_migrate = NULL;
    tyd_status status = reload(tidied);

    post(napper, OP_TELL, 0);
    post(crasher, OP_CRASH, 0);
    post(crasher, OP_TELL, 0);
    advance_ms(200);
    EXPECT(status, TYD_CONFLICT);
    cr_assert(strstr(error.message, "no on_migrate"), "%s", error.message);
    EXPECT_JOURNAL({11, SAID, 1005}, {11, SAID, 2005}, {101, SAID, 2006});
}

static void linger(tyd_ctx *ctx, void *state) {
    OK(tyd_sleep(ctx, TYD_MS(10)));
    say(ctx, 1000 + coins_1(state));
}

Test(reload, what_a_stop_hook_has_left_is_not_migrated) {
    for (int restarts = 0; restarts < 2; restarts++, close_stage()) {
        blueprint *first = draw(1);
        first->purse.on_stop = linger;
        first->purse.stop_awaits = true;
        open_bank(first);
        tyd_actor purse = purse_on(0, 5);
        if (restarts) post(purse, OP_CRASH, 0);
        if (!restarts) AS(stage.director) OK(tyd_stop(ctx, purse));
        advance_ms(1);
        OK(reload(draw(2)));
        advance_ms(200);
        EXPECT_JOURNAL({10, SAID, 1005});
        EXPECT(migrations, restarts);
        EXPECT(bank().older_builds, 0);
    }
}

Test(reload, a_migration_that_fails_ends_that_actor_alone_and_is_reported) {
    open_bank(draw(1));
    tyd_actor unlucky = purse_on(0, 13), lucky = purse_on(0, 7);
    OK(reload(draw(2)));
    EXPECT(outcome.actors_failed, 1);
    advance_ms(1000);
    post(unlucky, OP_TELL, 0);
    post(lucky, OP_TELL, 0);
    advance_ms(0);
    EXPECT_JOURNAL({1000, SAID, 2007});
    EXPECT(metric("actors"), 2);
}

static void tell_at_stop(tyd_ctx *ctx, void *state) {
    say(ctx, 1000 + coins_1(state));
}

Test(reload, an_actor_that_cannot_migrate_stops_on_its_old_code_and_state) {
    blueprint *first = draw(1), *next = draw(2);
    first->purse.on_stop = tell_at_stop;
    first->purse.restarts = next->purse.restarts = 0;
    open_bank(first);
    purse_on(0, 13);
    OK(reload(next));
    advance_ms(1);
    EXPECT_JOURNAL({0, SAID, 1013});
    EXPECT(bank().older_builds, 0);
}

Test(reload, an_actor_that_cannot_migrate_while_it_waits_to_restart_stays_down) {
    open_bank(draw(1));
    tyd_actor purse = purse_on(0, 13);
    post(purse, OP_CRASH, 0);
    advance_ms(1);
    OK(reload(draw(2)));
    EXPECT(outcome.actors_failed, 1);
    advance_ms(500);
    EXPECT(metric("actors_restarted"), 0);
    EXPECT(metric("actors"), 1);
    EXPECT(bank().older_builds, 0);
}

Test(reload, a_core_switches_before_it_takes_mail_from_one_that_has) {
    open_bank(draw(1));
    tyd_actor purse = purse_on(1, 5);
    OK(tyd_sim_stall(stage.sim, 1, TYD_SEC(6)));
    OK(reload(draw(2)));
    EXPECT(outcome.cores_behind, 1);
    EXPECT(reload(draw(2)), TYD_REFUSED);
    AS(stage.director) OK(tyd_send(ctx, purse, OP_NEW, TYD_NO_BODY));
    advance_ms(2000);
    EXPECT_JOURNAL({6000, SAID, 2005});
    OK(reload(draw(2)));
}

static void count_reload(tyd_ctx *ctx, void *state) {
    say(ctx, *(int64_t *)state);
}

static tyd_status start_module(tyd_ctx *ctx, void *state) {
    *(int64_t *)state += 70;
    return TYD_OK;
}

Test(reload, the_modules_state_stays_and_only_on_reload_runs) {
    blueprint *builds[] = {draw(1), draw(1)};
    for (size_t i = 0; i < 2; i++) {
        builds[i]->module.state_size = sizeof(int64_t);
        builds[i]->module.on_start = start_module;
        builds[i]->module.on_reload = count_reload;
    }
    open_bank(builds[0]);
    OK(reload(builds[1]));
    EXPECT_JOURNAL({0, SAID, 70}, {0, SAID, 70});
}

static int freed_by_first;

static void free_as_first(void *data) {
    freed_by_first++;
}

static tyd_status share(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_module_share(ctx, NULL);
}

Test(reload, a_build_stays_loaded_until_it_has_freed_what_it_shared) {
    blueprint *first = draw(1), *next = draw(1);
    first->handlers[0].fn = next->handlers[0].fn = share;
    first->module.free_shared = free_as_first;
    open_bank(first);
    tyd_actor purse = purse_on(0, 0);
    post(purse, OP_TELL, 0);
    advance_ms(0);
    OK(reload(next));
    EXPECT(bank().older_builds, 1);
    post(purse, OP_TELL, 0);
    advance_ms(0);
    EXPECT(freed_by_first, 1);
    EXPECT(bank().older_builds, 0);
}

static blueprint *draw_extension(int number, uint32_t room) {
    blueprint *self = draw(number);
    self->purse.name = NULL;
    self->purse.restarts = 0;
    self->purse.extends = "puppet";
    self->purse.state_room = room;
    return self;
}

Test(reload, an_extension_migrates_in_place_within_its_room) {
    open_bank(draw_extension(1, 0));
    EXPECT(reload(draw_extension(2, sizeof(purse_2))), TYD_CONFLICT);
    cr_assert(strstr(error.message, "larger state_room"), "%s", error.message);
    close_stage();

    open_bank(draw_extension(1, sizeof(purse_2)));
    tyd_actor puppet = PUPPET(0);
    int64_t *before = NULL;
    AS(puppet) before = tyd_state_of(ctx, puppet);
    if (!before) abort();
    *before = 77;
    OK(reload(draw_extension(2, 0)));
    AS(puppet) cr_assert(tyd_state_of(ctx, puppet) == before && *before == 77);
    post(puppet, OP_TELL, 0);
    advance_ms(0);
    EXPECT_JOURNAL({0, SAID, 2000});
    EXPECT(migrations, 1);
}

static tyd_status guard_gems(const tyd_export_def *earlier, const tyd_export_def *later,
                             tyd_error *why) {
    strcpy(why->message, "gems are for ever");
    return earlier ? TYD_CONFLICT : TYD_OK;
}

static blueprint *draw_with_gem(void) {
    static const tyd_export_guard_def guard = {.fn = guard_gems};
    blueprint *self = draw(1);
    self->exports[1] = (tyd_export_def){"guard", "gem", &guard, sizeof guard};
    self->exports[2] = (tyd_export_def){"gem", "ruby", self, 1};
    self->module.exports.count = 3;
    return self;
}

#define EXPECT_REFUSAL(change, status, text)                                                  \
    do {                                                                                      \
        blueprint *next = draw(2);                                                            \
        change;                                                                               \
        EXPECT(reload(next), status);                                                         \
        cr_assert(strstr(error.message, "keeps its old code") && strstr(error.message, text), \
                  "%s", error.message);                                                       \
    } while (0)

Test(reload, a_build_that_is_wrong_or_incompatible_leaves_the_old_one_running) {
    static const tyd_opcode_range greedy = {1000, 3099};
    open_bank(draw(1));
    tyd_actor purse = purse_on(0, 5);
    EXPECT_REFUSAL(next->module.built_for[0]++, TYD_UNSUPPORTED, "another release");
    EXPECT_REFUSAL(next->handlers[0].fn = NULL, TYD_INVALID, "has no function");
    EXPECT_REFUSAL(next->handlers[0].max_size = TYD_EMPTY, TYD_INVALID, "TYD_EMPTY");
    EXPECT_REFUSAL(next->handlers[0].min_size = TYD_EMPTY, TYD_INVALID, "over 16 MiB");
    EXPECT_REFUSAL(next->handlers[0].size = TYD_ANY_SIZE, TYD_INVALID, "over 16 MiB");
    EXPECT_REFUSAL(next->module.opcodes.items = &greedy, TYD_EXISTS, "overlap");
    EXPECT_REFUSAL(next->module.name = "mint", TYD_CONFLICT, "named \"mint\"");
    EXPECT_REFUSAL(next->module.state_size = 8, TYD_CONFLICT, "module's state_size");
    EXPECT_REFUSAL(next->module.state_version = 1, TYD_CONFLICT, "module's state_version");
    EXPECT_REFUSAL(next->purse.state_version = 1, TYD_CONFLICT, "raise its state_version");
    EXPECT_REFUSAL(next->purse.state_version = 0, TYD_CONFLICT, "goes back from 1 to 0");
    EXPECT_REFUSAL(next->purse.on_migrate = NULL, TYD_CONFLICT, "no on_migrate");
    EXPECT_REFUSAL(next->purse.route = TYD_BOUND, TYD_CONFLICT, "route");
    OK(reload(draw_with_gem()));
    EXPECT_REFUSAL(next = draw_with_gem(), TYD_CONFLICT, "the gem \"ruby\": gems are for ever");
    EXPECT_REFUSAL((void)next, TYD_CONFLICT, "the gem \"ruby\" is no longer exported");

    post(purse, OP_TELL, 0);
    advance_ms(0);
    EXPECT_JOURNAL({0, SAID, 1005});
    EXPECT(bank().reloads, 1);
    EXPECT(bank().older_builds, 0);
}

Test(reload, only_so_many_earlier_catalogs_are_kept_for_handlers_that_wait) {
    open_bank(draw(1));
    for (int i = 0; i <= 15; i++) {
        post(purse_on(0, 0), OP_NAP, 100);
        advance_ms(0);
        EXPECT(reload(draw(1)), i < 15 ? TYD_OK : TYD_LIMIT);
    }
    advance_ms(200);
    OK(reload(draw(1)));
    EXPECT(bank().older_builds, 0);
}

Test(reload, is_refused_unless_running_and_for_no_such_module) {
    open_bank(draw(1));
    EXPECT(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){.name = "bnak"}, 1, NULL, &error),
           TYD_NOT_FOUND);
    cr_assert(strstr(error.message, "did you mean \"bank\""), "%s", error.message);
    EXPECT(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){.name = "bank"}, 1, NULL, &error),
           TYD_INVALID);
    EXPECT(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){0}, 1, NULL, &error), TYD_INVALID);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(reload(draw(1)), TYD_STOPPED);
}

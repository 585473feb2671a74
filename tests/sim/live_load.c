/* Loads a module into a runtime that is running. */
#include <stdlib.h>

#include "changes.h"

enum { OP_TELL = 7000, OP_RANK, OP_GREET };

static struct {
    tyd_status prepare, service;
    int core; /* whose on_start fails, plus 1 */
    tyd_duration service_takes;
} faults;

static struct { int prepared, freed, modules, services, parts, parts_on[3]; } live;

static void free_number(void *number) {
    live.freed++;
    free(number);
}

static tyd_status share(tyd_ctx *ctx, int64_t value) {
    int64_t *number = malloc(sizeof *number);
    if (!number) abort();
    *number = value;
    return tyd_module_share(ctx, number);
}

static tyd_status prepare(tyd_ctx *ctx) {
    live.prepared++;
    EXPECT(tyd_send(ctx, stage.director, OP_NOTE, TYD_NO_BODY), TYD_STOPPED);
    EXPECT(tyd_publish(ctx, tyd_topic_of(7900, 0), TYD_NO_BODY), TYD_STOPPED);
    EXPECT(tyd_spawn(ctx, &(tyd_spawn_def){.type = "puppet"}, NULL), TYD_STOPPED);
    OK(share(ctx, tyd_setting_integer(ctx, "rate")));
    if (faults.prepare) tyd_log(ctx, TYD_LOG_ERROR, "rates.csv:3: no such town");
    return faults.prepare;
}

static tyd_status start_module(tyd_ctx *ctx, void *state) {
    if ((int)tyd_core_index(ctx) + 1 == faults.core) return TYD_REFUSED;
    *(int64_t *)state = *(const int64_t *)tyd_module_shared(ctx);
    live.modules++;
    OK(tyd_send(ctx, tyd_find(ctx, "herald"), OP_TELL, TYD_NO_BODY));
    return tyd_spawn(ctx, &(tyd_spawn_def){"scribe", .place = TYD_ON_CORE, .core = 1}, NULL);
}

static void stop_module(tyd_ctx *ctx, void *state) {
    EXPECT(*(int64_t *)state, tyd_setting_integer(ctx, "rate"));
    EXPECT(live.parts_on[tyd_core_index(ctx)], 0);
    live.modules--;
}

static tyd_status start_service(tyd_ctx *ctx, void *state) {
    if (faults.service_takes) TYD_TRY(tyd_sleep(ctx, faults.service_takes));
    live.services += faults.service == TYD_OK;
    return faults.service;
}

static void stop_service(tyd_ctx *ctx, void *state) {
    live.services--;
}

static tyd_status start_part(tyd_ctx *ctx, void *state) {
    cr_assert(*(int64_t *)tyd_module_state(ctx) != 0);
    live.parts++;
    live.parts_on[tyd_core_index(ctx)]++;
    return TYD_OK;
}

static void stop_part(tyd_ctx *ctx, void *state) {
    cr_assert(*(int64_t *)tyd_module_state(ctx) != 0);
    live.parts--;
    live.parts_on[tyd_core_index(ctx)]--;
}

static tyd_status tell(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    START(.after = TYD_SEC(100), .opcode = msg->opcode);
    tyd_reply(ctx, msg, NUMBER(*(int64_t *)tyd_module_state(ctx)));
    return say(ctx, msg->opcode);
}

static const tyd_module_def guild =
    GUILD(.state_size = sizeof(int64_t), .on_prepare = prepare, .on_start = start_module,
          .on_stop = stop_module, .free_shared = free_number,
          .settings = TYD_SETTINGS({"rate", .kind = TYD_INTEGER}),
          .actors = TYD_ACTORS(
              &(const tyd_actor_def){"herald", .route = TYD_SERVICE, .on_start = start_service,
                                     .on_stop = stop_service, .start_awaits = true,
                                     .handlers =
                                         TYD_HANDLERS({OP_TELL, .fn = tell},
                                                      {OP_GREET, .fn = tell, .from_client = true})},
              &(const tyd_actor_def){"scribe", .on_start = start_part, .on_stop = stop_part},
              &(const tyd_actor_def){.extends = "puppet",
                                     .on_start = start_part,
                                     .on_stop = stop_part,
                                     .handlers = TYD_HANDLERS({OP_RANK, .fn = tell})}));

static const tyd_load_def load_def = {.module = &guild,
                                      .settings = TYD_ITEMS(tyd_setting, {"rate", .value = "7"})};

static tyd_status load(void) {
    return tyd_runtime_load(stage.runtime, &load_def, &change_error);
}

static tyd_actor puppet;

static void open_with_puppet(void) {
    OPEN_STAGE(.cores = 3, .limits = &(tyd_limits){.start_timeout = TYD_SEC(2)});
    puppet = PUPPET(2);
}

static void expect_it_to_serve(void) {
    EXPECT(answer_of(puppet, OP_RANK, 0), 7);
    EXPECT(answer_of(tyd_runtime_find(stage.runtime, "herald"), OP_TELL, 0), 7);
    OK(call(connect_client(), OP_GREET, TYD_NO_BODY));
    EXPECT(live.modules, 3);
    EXPECT(live.parts, 4);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(live.modules + live.parts + live.services, 0);
}

static void expect_no_trace(void) {
    advance_ms(0);
    cr_assert(!module_named("guild").name);
    EXPECT(tyd_runtime_find(stage.runtime, "herald").bits, 0);
    EXPECT(live.modules + live.parts + live.services, 0);
    EXPECT(live.freed, live.prepared);
    EXPECT(metric("actors"), 2);
    EXPECT(answer_of(puppet, OP_RANK, 0), -TYD_UNKNOWN_OPCODE);
    EXPECT(answer_of(puppet, OP_ECHO, 5), 5);
}

TestSuite(live_load, .init = open_with_puppet, .fini = close_stage, .timeout = 60);

Test(live_load, prepares_and_starts_a_module_and_returns_once_its_services_have_started) {
    faults.service_takes = TYD_MS(30);
    OK(load());
    EXPECT(live.services, 1);
    advance_ms(0);
    EXPECT_JOURNAL({30, SAID, OP_TELL}, {30, SAID, OP_TELL}, {30, SAID, OP_TELL});
    EXPECT_COMPLAINT(load(), TYD_EXISTS, "is loaded already");
    expect_it_to_serve();
}

Test(live_load, any_failure_leaves_the_server_as_it_was_and_says_why) {
    for (int round = 0; round < 3; round++) {
        faults = (__typeof__(faults)){.prepare = TYD_INVALID};
        EXPECT_COMPLAINT(load(), TYD_INVALID, "could not be prepared, with status");
        cr_assert(strstr(change_error.message, "rates.csv:3: no such town"));
        expect_no_trace();
        faults = (__typeof__(faults)){.core = round + 1};
        EXPECT_COMPLAINT(load(), TYD_REFUSED, "the module \"guild\" failed to start on core");
        expect_no_trace();
        faults = (__typeof__(faults)){.service = TYD_FAILED};
        EXPECT_COMPLAINT(load(), TYD_FAILED, "the service \"herald\" failed to start");
        expect_no_trace();
        faults = (__typeof__(faults)){.service_takes = TYD_SEC(3)};
        EXPECT_COMPLAINT(load(), TYD_TIMEOUT, "start_timeout_ms");
        expect_no_trace();
    }
    faults.service_takes = 0;
    OK(load());
    expect_it_to_serve();
}

Test(live_load, a_core_that_is_stuck_fails_it_and_catches_up_later) {
    OK(tyd_sim_stall(stage.sim, 2, TYD_SEC(10)));
    EXPECT_COMPLAINT(load(), TYD_TIMEOUT, "its on_start took longer");
    EXPECT(load(), TYD_REFUSED);
    advance_ms(10000);
    expect_no_trace();
    OK(load());
    expect_it_to_serve();
}

Test(live_load, a_dry_run_runs_no_hook) {
    OK(tyd_runtime_check_load(stage.runtime, &load_def, NULL));
    EXPECT_COMPLAINT(
        tyd_runtime_check_load(stage.runtime, &(tyd_load_def){.module = &guild}, &change_error),
        TYD_INVALID, "needs the setting \"rate\"");
    EXPECT(live.prepared, 0);
    expect_no_trace();
}

static tyd_status prepare_toll(tyd_ctx *ctx) {
    tyd_scope outer = tyd_module_enter(ctx, "guild");
    OK(share(ctx, *(const int64_t *)tyd_module_shared(ctx) + 1));
    tyd_module_leave(ctx, outer);
    return faults.prepare;
}

static const tyd_module_def toll = TYD_MODULE_DEF(.name = "toll", .on_prepare = prepare_toll);

static int64_t shared_by_guild(void) {
    int64_t number = 0;
    AS(puppet) {
        tyd_scope outer = tyd_module_enter(ctx, "guild");
        number = *(const int64_t *)tyd_module_shared(ctx);
        tyd_module_leave(ctx, outer);
    }
    return number;
}

Test(live_load, its_preparation_reads_what_others_share_and_replaces_it_only_if_it_succeeds) {
    OK(load());
    faults.prepare = TYD_INVALID;
    EXPECT(try_change(&toll), TYD_INVALID);
    EXPECT(shared_by_guild(), 7);
    faults.prepare = TYD_OK;
    CHANGE(&toll);
    EXPECT(shared_by_guild(), 8);
    EXPECT(live.freed, 2);
}

Test(live_load, takes_one_module_at_a_time) {
    tyd_reload_def both[] = {{.module = &puppets}, {.module = &toll}, {.module = &puppets}};
    for (size_t first = 0; first < 2; first++)
        EXPECT_COMPLAINT(tyd_runtime_reload(stage.runtime, &both[first], 2, NULL, &change_error),
                         TYD_INVALID, "by itself");
}

/* Reloads that change settings, metrics, exports and the login gate, and that go back. */
#include <tickyard/metrics.h>

#include "changes.h"

enum { OP_READ = 7000, OP_READ_LATER, OP_SCORE, OP_WORK, OP_RESULT, OP_LOG_IN };

static tyd_status read_rate(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    if (msg->opcode == OP_READ_LATER) OK(tyd_sleep(ctx, TYD_MS(10)));
    int64_t both = 100 * tyd_setting_integer(ctx, "rate") + tyd_setting_integer(ctx, "fee");
    return msg->opcode == OP_READ ? tyd_reply(ctx, msg, NUMBER(both)) : say(ctx, both);
}

static tyd_status score(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, NUMBER(tyd_metric_add(ctx, (size_t)value_in(msg), 1)));
}

static tyd_status start_work(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_timer_start(ctx, &(tyd_timer_def){TYD_MS(10), .opcode = OP_RESULT, .work = "sum"},
                           NULL);
}

static tyd_status take_result(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, value_in(msg));
}

static tyd_status sum(tyd_job *job, tyd_bytes input) {
    return tyd_job_reply(job, NUMBER(42));
}

static tyd_status log_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply_status(ctx, msg,
                            tyd_client_login(ctx, msg->client, &(tyd_login_def){.account = "ann"}));
}

static const tyd_actor_def herald = {
    "herald", .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS(
        {OP_READ, .fn = read_rate}, {OP_READ_LATER, .fn = read_rate, .awaits = true},
        {OP_SCORE, .fn = score}, {OP_WORK, .fn = start_work}, {OP_RESULT, .fn = take_result},
        {OP_LOG_IN, .fn = log_in, .from_client = true, .before_login = true})};

#define HERALD(...) GUILD(.actors = TYD_ACTORS(&herald), __VA_ARGS__)
#define RATE \
    { "rate", TYD_INTEGER, .fallback = "1" }
#define FEE \
    { "fee", TYD_INTEGER, .max = 9 }
#define GIVEN(...) .settings = TYD_ITEMS(tyd_setting, __VA_ARGS__)

static const tyd_module_def plain = HERALD();
static const tyd_module_def with_rate = HERALD(.settings = TYD_SETTINGS(RATE));
static const tyd_module_def with_fee = HERALD(.settings = TYD_SETTINGS(FEE, RATE));

static void open_guild(void) {
    OPEN_STAGE(.cores = 2);
    CHANGE(&plain);
}

static tyd_actor the_herald(void) {
    return tyd_runtime_find(stage.runtime, "herald");
}

#define READ() answer_of(the_herald(), OP_READ, 0)

TestSuite(reload_declarations, .init = open_guild, .fini = close_stage, .timeout = 60);

Test(reload_declarations, settings_keep_what_they_were_given_until_they_are_given_more) {
    CHANGE(&with_rate);
    EXPECT(READ(), 100);
    OK(try_reload((tyd_reload_def){.module = &with_rate, GIVEN({"rate", .value = "3"})}));
    EXPECT_COMPLAINT(try_change(&with_fee), TYD_INVALID, "needs the setting \"fee\"");
    EXPECT_COMPLAINT(
        try_reload((tyd_reload_def){.module = &with_fee, GIVEN({"fee", .value = "10"})}),
        TYD_INVALID, "from 0 to 9");
    EXPECT_COMPLAINT(try_reload((tyd_reload_def){.module = &with_fee, GIVEN({"fe", .value = "1"})}),
                     TYD_INVALID, "did you mean \"fee\"");
    EXPECT(READ(), 300);

    post(the_herald(), OP_READ_LATER, 0);
    advance_ms(1);
    OK(try_reload((tyd_reload_def){.module = &with_fee, GIVEN({"fee", .value = "7"})}));
    EXPECT(READ(), 307);
    EXPECT_JOURNAL({10, SAID, 300});
    CHANGE(&plain);
    EXPECT(READ(), 0);
    CHANGE(&with_fee);
    EXPECT(READ(), 307);
}

static const tyd_module_def with_wins = HERALD(.metrics = TYD_METRICS({.name = "wins"}));
static const tyd_module_def with_losses =
    HERALD(.metrics = TYD_METRICS({.name = "losses"}, {.name = "wins"}));
static const tyd_module_def with_gauge =
    HERALD(.metrics = TYD_METRICS({"wins", .kind = TYD_GAUGE}));

Test(reload_declarations, a_metric_keeps_its_value_by_its_name_and_kind) {
    CHANGE(&with_wins);
    OK(answer_of(the_herald(), OP_SCORE, 0));
    CHANGE(&with_losses);
    OK(answer_of(the_herald(), OP_SCORE, 0));
    OK(answer_of(the_herald(), OP_SCORE, 1));
    EXPECT(metric("module_losses"), 1);
    CHANGE(&with_gauge);
    EXPECT(metric("module_wins"), 0);
    EXPECT(answer_of(the_herald(), OP_SCORE, 1), TYD_INVALID);
    EXPECT(tyd_metric_read(stage.runtime, 0, "module_losses", &(int64_t){0}), TYD_NOT_FOUND);
    CHANGE(&with_wins);
    EXPECT(metric("module_wins"), 2);
}

static int removals;

static tyd_status count_removals(const tyd_export_def *earlier, const tyd_export_def *later,
                                 tyd_error *error) {
    removals += earlier && !later;
    return TYD_OK;
}

static const tyd_export_guard_def guard = {count_removals, .judges_removal = true};
#define GUARD \
    { "guard", "gem", &guard, sizeof guard }

static const tyd_module_def with_ruby =
    HERALD(.exports = TYD_EXPORTS(GUARD, {"gem", "ruby", "red", 4}, TYD_WORK("sum", sum)));
static const tyd_module_def with_jade =
    HERALD(.exports = TYD_EXPORTS({"gem", "jade", "green", 6}, GUARD));

Test(reload_declarations, an_export_keeps_its_index_while_it_is_retired) {
    CHANGE(&with_ruby);
    CHANGE(&with_jade);
    EXPECT(removals, 1);
    AS(stage.director) {
        cr_assert_str_eq(tyd_export_at(ctx, 2)->def.name, "");
        cr_assert_str_eq(tyd_export_at(ctx, 4)->def.name, "jade");
        EXPECT(tyd_export_find(ctx, "gem", "ruby", (char[4]){0}, 4), TYD_NOT_FOUND);
        EXPECT(tyd_export_find(ctx, "", "", (char[4]){0}, 4), TYD_NOT_FOUND);
    }
    CHANGE(&with_ruby);
    AS(stage.director) {
        cr_assert_str_eq(tyd_export_at(ctx, 2)->def.name, "ruby");
        cr_assert(!tyd_export_at(ctx, 5));
    }
}

Test(reload_declarations, a_timer_ends_with_its_work) {
    CHANGE(&with_ruby);
    post(the_herald(), OP_WORK, 0);
    advance_ms(10);
    post(the_herald(), OP_WORK, 0);
    advance_ms(1);
    CHANGE(&with_jade);
    advance_ms(20);
    EXPECT_JOURNAL({10, SAID, 42});
    EXPECT(metric("notices_unheard"), 1);
}

static const tyd_module_def gated = HERALD(.login_gate = true);

Test(reload_declarations, a_login_gate_shuts_out_the_clients_that_are_there_and_opens_again) {
    tyd_sim_client *ann = connect_client(), *bob = connect_client();
    OK(call(ann, OP_SESSION_ECHO, TYD_NO_BODY));
    CHANGE(&gated);
    EXPECT(call(ann, OP_SESSION_ECHO, TYD_NO_BODY), TYD_NOT_LOGGED_IN);
    OK(call(ann, OP_LOG_IN, TYD_NO_BODY));
    OK(call(ann, OP_SESSION_ECHO, TYD_NO_BODY));
    EXPECT(call(bob, OP_SESSION_ECHO, TYD_NO_BODY), TYD_NOT_LOGGED_IN);
    CHANGE(&plain);
    for (int i = 0; i < 4; i++, advance_ms(30000)) OK(call(bob, OP_SESSION_ECHO, TYD_NO_BODY));
}

static void note_reload(tyd_ctx *ctx, void *state) {
    say(ctx, tyd_setting_integer(ctx, "rate"));
}

static const tyd_module_def noting =
    HERALD(.settings = TYD_SETTINGS(RATE), .on_reload = note_reload);

#define GO_BACK() try_reload((tyd_reload_def){"guild", .previous = true})

Test(reload_declarations, the_previous_build_comes_back_with_its_settings_and_its_hook) {
    EXPECT(module_named("guild").has_previous, false);
    EXPECT_COMPLAINT(GO_BACK(), TYD_NOT_FOUND, "no previous build");
    OK(try_reload((tyd_reload_def){.module = &noting, GIVEN({"rate", .value = "3"})}));
    OK(try_reload((tyd_reload_def){.module = &with_fee,
                                   GIVEN({"rate", .value = "4"}, {"fee", .value = "5"})}));
    stage.entries = 0;
    OK(GO_BACK());
    EXPECT(READ(), 300);
    EXPECT_JOURNAL({0, SAID, 3}, {0, SAID, 3});
    OK(GO_BACK());
    EXPECT(READ(), 405);
    EXPECT(module_named("guild").reloads, 4);
    EXPECT(module_named("guild").older_builds, 0);
    EXPECT(try_reload((tyd_reload_def){"guild", &plain, .previous = true}), TYD_INVALID);
}

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    return TYD_OK;
}

static const tyd_module_def raised =
    GUILD(.actors = TYD_ACTORS(&(const tyd_actor_def){"herald", .route = TYD_SERVICE,
                                                      .state_version = 1, .on_migrate = migrate}));

Test(reload_declarations, a_version_that_has_been_raised_cannot_be_taken_back) {
    CHANGE(&raised);
    EXPECT_COMPLAINT(GO_BACK(), TYD_CONFLICT,
                     "the state_version of \"herald\" goes back from 1 to 0");
}

Test(reload_declarations, a_dry_run_has_the_same_answer_and_changes_nothing) {
    tyd_reload_def good = {.module = &noting}, bad = {.module = &with_fee};
    tyd_error foreseen;
    OK(tyd_runtime_check_reload(stage.runtime, &good, 1, NULL));
    EXPECT(tyd_runtime_check_reload(stage.runtime, &bad, 1, &foreseen), try_reload(bad));
    cr_assert_str_eq(foreseen.message, change_error.message);
    EXPECT(READ(), 0);
    EXPECT(module_named("guild").reloads + stage.entries, 0);
}

/* Durable timers. The wall clock starts at midnight UTC, and a firing says its body. One that is
 * overdue when its actor loads fires at once. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <stdio.h>

#include "vault.h"

TestSuite(durable, .init = cr_redirect_stderr, .fini = close_vaults);

#define NEW_YEAR TYD_SEC(1893456000)
#define HOURS_MS(hours) ((hours)*INT64_C(3600000))

static tyd_durable_def wanted;
static tyd_status outcome;

static tyd_status start_wanted(tyd_ctx *ctx) {
    outcome = tyd_durable_start(ctx, &wanted);
    return TYD_OK;
}

static tyd_status start_in(const char *key, tyd_durable_def def) {
    wanted = def;
    if (!wanted.opcode) wanted.opcode = OP_RING;
    outcome = TYD_NO_REPLY;
    run_in_vault(key, start_wanted);
    return outcome;
}
#define DURABLE(...) start_in("ann", (tyd_durable_def){__VA_ARGS__})

static tyd_status stop_self(tyd_ctx *ctx) {
    return tyd_stop(ctx, tyd_self(ctx));
}

Test(durable, it_outlasts_a_crash_wakes_its_actor_on_time_and_is_then_gone) {
    plan.sim.cores = 3;
    open_vaults();
    OK(DURABLE(.name = "barn", .after = TYD_DAYS(3), .body = NUMBER(7)));
    crash_for(TYD_DAYS(2));
    advance_ms(HOURS_MS(24) - 1);
    EXPECT(metric("persistent_actors"), 0);
    advance_ms(10);
    EXPECT(stage.entries, 1);
    cr_assert(stage.journal[0].value == 7 && stage.journal[0].at >= TYD_DAYS(1));
    crash_for(0);
    advance_ms(HOURS_MS(1));
    EXPECT(stage.entries + metric("persistent_actors"), 0);
    EXPECT(GOLD("ann"), 1);
}

Test(durable, they_fire_in_order_of_time_in_an_actor_that_is_alive_or_has_stopped) {
    open_vaults();
    OK(DURABLE(.name = "late", .at = NEW_YEAR + TYD_SEC(200), .body = NUMBER(3)));
    OK(DURABLE(.name = "soon", .after = TYD_SEC(2), .body = NUMBER(2)));
    OK(DURABLE(.name = "past", .at = NEW_YEAR - TYD_DAYS(1), .body = NUMBER(1)));
    advance_ms(3000);
    run_in_vault("ann", stop_self);
    advance_ms(300000);
    EXPECT_JOURNAL({1, SAID, 1}, {2000, SAID, 2}, {200000, SAID, 3});
}

Test(durable, missed_periods_fire_once_and_the_beat_goes_on) {
    open_vaults();
    OK(DURABLE(.name = "rent", .every = TYD_SEC(10)));
    restart_after(TYD_SEC(55));
    advance_ms(20000);
    EXPECT_JOURNAL({0, SAID, 0}, {5000, SAID, 0}, {15000, SAID, 0});
    EXPECT(stage.journal[0].msg.missed, 4);
}

Test(durable, a_calendar_rule_that_is_started_again_keeps_the_day_that_it_missed) {
    wanted = (tyd_durable_def){"dawn", .repeat = TYD_DAILY, .hour = 4, .opcode = OP_RING,
                               .time_zone = "Asia/Shanghai"};
    plan.on_start = start_wanted;
    plan.sim.limits = &(tyd_limits){.save_interval = TYD_HOURS(1)};
    open_vaults();
    vault_of("ann");
    OK(outcome);
    restart_after(TYD_DAYS(3));
    advance_ms(HOURS_MS(48));
    EXPECT_JOURNAL({0, SAID, 0}, {HOURS_MS(20), SAID, 0}, {HOURS_MS(44), SAID, 0});
}

static tyd_status cancel_the_mill(tyd_ctx *ctx) {
    tyd_wall_time due;
    OK(tyd_durable_due(ctx, "mill", &due));
    EXPECT(due, NEW_YEAR + TYD_SEC(5));
    OK(tyd_durable_cancel(ctx, "mill"));
    EXPECT(tyd_durable_cancel(ctx, "mill"), TYD_NOT_FOUND);
    EXPECT(tyd_durable_due(ctx, "mill", &due), TYD_NOT_FOUND);
    return TYD_OK;
}

Test(durable, one_that_is_cancelled_or_replaced_neither_fires_nor_wakes) {
    open_vaults();
    OK(DURABLE(.name = "mill", .after = TYD_SEC(5)));
    OK(DURABLE(.name = "barn", .after = TYD_SEC(6), .body = NUMBER(1)));
    OK(DURABLE(.name = "barn", .after = TYD_SEC(9), .body = NUMBER(2)));
    run_in_vault("ann", cancel_the_mill);
    crash_for(0);
    advance_ms(8999);
    EXPECT(metric("persistent_actors"), 0);
    advance_ms(60000);
    EXPECT_JOURNAL({9000, SAID, 2});
}

Test(durable, a_firing_that_was_not_saved_comes_again_and_counts_once) {
    open_vaults();
    OK(DURABLE(.name = "barn", .after = TYD_SEC(1)));
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_FULL, 0);
    advance_ms(5000);
    EXPECT_JOURNAL({1000, SAID, 0});
    crash_for(0);
    advance_ms(5000);
    EXPECT_JOURNAL({0, SAID, 0});
    EXPECT(GOLD("ann"), 1);
}

Test(durable, a_firing_that_a_stop_cuts_short_comes_again) {
    open_vaults();
    OK(DURABLE(.name = "barn", .after = TYD_SEC(1), .opcode = OP_RING_SLOWLY));
    advance_ms(1500);
    tyd_actor ann = vault_of("ann");
    AS(stage.director) OK(tyd_stop(ctx, ann));
    advance_ms(10000);
    EXPECT_JOURNAL({3500, SAID, 0});
}

Test(durable, one_that_fails_its_actor_is_undone_and_comes_again_ever_more_seldom) {
    open_vaults();
    OK(DURABLE(.name = "curse", .after = TYD_SEC(1), .opcode = OP_RUIN));
    advance_ms(9000);
    EXPECT_JOURNAL({1000, SAID, 0}, {2000, SAID, 0}, {4000, SAID, 0}, {8000, SAID, 0});
    EXPECT(GOLD("ann"), 0);
}

Test(durable, one_whose_module_is_missing_waits_for_it) {
    open_vaults();
    OK(DURABLE(.name = "prize", .after = TYD_SEC(1), .opcode = OP_ADD_FAME, .body = NUMBER(5)));
    OK(DURABLE(.name = "barn", .after = TYD_SEC(2)));
    plan.lacks_fame = true;
    restart_after(0);
    advance_ms(10000);
    EXPECT(stage.entries, 1);
    expect_log("\"prize\" of vault \"ann\" has failed");
    plan.lacks_fame = false;
    restart_after(TYD_SEC(6));
    advance_ms(1);
    EXPECT(call_vault("ann", OP_ADD_FAME, 0), 5);
}

static void strand_a_prize(void) {
    open_vaults();
    OK(DURABLE(.name = "prize", .after = TYD_SEC(1), .opcode = OP_ADD_FAME, .body = NUMBER(5)));
    plan.lacks_add_fame = true;
    restart_after(0);
    advance_ms(2000);
    expect_log("\"prize\" of vault \"ann\" has failed");
}

Test(durable, one_whose_handler_is_missing_fires_when_a_reload_adds_it) {
    strand_a_prize();
    reload_fame();
    advance_ms(2);
    EXPECT(call_vault("ann", OP_ADD_FAME, 0), 5);
}

Test(durable, that_holds_for_an_actor_that_waits_through_the_reload) {
    strand_a_prize();
    ask_vault("ann", OP_ADD_SLOWLY, 10);
    reload_fame();
    advance_ms(12);
    EXPECT(call_vault("ann", OP_ADD_FAME, 0), 5);
}

Test(durable, a_store_that_is_down_delays_a_wake_and_does_not_lose_it) {
    open_vaults();
    OK(DURABLE(.name = "barn", .after = TYD_SEC(2)));
    run_in_vault("ann", stop_self);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_DOWN, 0);
    advance_ms(4500);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, 0);
    advance_ms(1000);
    EXPECT_JOURNAL({5000, SAID, 0});
}

Test(durable, a_jump_of_the_wall_clock_wakes_a_stopped_actor_within_a_minute) {
    open_vaults();
    OK(DURABLE(.name = "barn", .after = TYD_DAYS(3)));
    run_in_vault("ann", stop_self);
    tyd_sim_set_wall_time(stage.sim, NEW_YEAR + TYD_DAYS(4));
    advance_ms(60001);
    EXPECT(stage.entries, 1);
}

Test(durable, more_actors_than_a_page_all_wake) {
    plan.sim.cores = 3;
    open_vaults();
    wanted = (tyd_durable_def){"barn", .after = TYD_SEC(1), .opcode = OP_RING};
    AS(stage.director) {
        for (int64_t key = 0; key < 700; key++) {
            tyd_actor each;
            OK(tyd_actor_for(ctx, "vault", TYD_BODY(key), &each));
            OK(tyd_send(ctx, each, OP_DO, SCRIPT_BODY(start_wanted)));
        }
    }
    restart_after(TYD_SEC(5));
    advance_ms(100);
    EXPECT(stage.entries, 700);
}

static tyd_status fill_up(tyd_ctx *ctx) {
    for (int i = 0; i <= TYD_DURABLE_TIMERS_MAX; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tyd_durable_def def = {name, .after = TYD_SEC(1), .opcode = OP_RING};
        EXPECT(tyd_durable_start(ctx, &def), i < TYD_DURABLE_TIMERS_MAX ? TYD_OK : TYD_LIMIT);
    }
    return TYD_OK;
}

Test(durable, bad_definitions_and_the_limit_are_refused) {
    open_vaults();
    static const char large[TYD_TIMER_BODY_MAX + 1];
    EXPECT(DURABLE(.after = 1), TYD_INVALID);
    EXPECT(DURABLE(.name = "a", .after = -1), TYD_INVALID);
    EXPECT(DURABLE(.name = "a", .every = TYD_MS(999)), TYD_INVALID);
    EXPECT(DURABLE(.name = "a", .at = NEW_YEAR, .after = 1), TYD_INVALID);
    EXPECT(DURABLE(.name = "a", .hour = 4), TYD_INVALID);
    EXPECT(DURABLE(.name = "a", .repeat = TYD_DAILY, .hour = 24), TYD_INVALID);
    EXPECT(DURABLE(.name = "a", .repeat = TYD_DAILY, .time_zone = "Mars"), TYD_NOT_FOUND);
    EXPECT(DURABLE(.name = "a", .after = 1, .opcode = OP_NOTE), TYD_UNKNOWN_OPCODE);
    EXPECT(DURABLE(.name = "a", .after = 1, .body = TYD_BODY(large)), TYD_BAD_SIZE);
    run_in_vault("ann", fill_up);
    restart_after(0);
    advance_ms(2000);
    EXPECT(stage.entries, TYD_DURABLE_TIMERS_MAX);
}

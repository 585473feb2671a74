/* Which code runs after a reload, and how long the old stays. */
#include "blueprints.h"

TestSuite(reload, .fini = close_stage, .timeout = 60);

Test(reload, a_handler_that_waits_ends_on_the_old_code_and_its_mail_gets_the_new) {
    open_bank(draw(1));
    tyd_actor purse = purse_on(1, 5), other = purse_on(1, 6);
    post(purse, OP_NAP, 10);
    post(purse, OP_TELL, 0);
    advance_ms(1);
    blueprint *next = draw(2);
    next->handlers[OP_NAP - OP_TELL] =
        (tyd_handler_def){OP_NAP, .fn = next->handlers[0].fn}; /* can't await */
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

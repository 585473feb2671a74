/* Reloads that change the layout of state. */
#include "blueprints.h"

TestSuite(reload_migration, .fini = close_stage, .timeout = 60);

Test(reload_migration, state_migrates_and_the_next_message_gets_the_new_code) {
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

Test(reload_migration, state_that_old_code_spawns_with_is_migrated) {
    ON_EACH_CORE {
        open_bank(draw(1));
        post(purse_on(0, 1), OP_FORK, core);
        advance_ms(1);
        OK(reload(draw(2)));
        advance_ms(10);
        EXPECT_JOURNAL({5, SAID, 2007});
    }
}

Test(reload_migration, state_that_an_actor_restarts_with_is_migrated) {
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

Test(reload_migration, a_later_build_must_keep_the_hook_that_older_state_still_needs) {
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
    cr_assert(strstr(reload_error.message, "no on_migrate"), "%s", reload_error.message);
    EXPECT_JOURNAL({11, SAID, 1005}, {11, SAID, 2005}, {101, SAID, 2006});
}

static void linger(tyd_ctx *ctx, void *state) {
    OK(tyd_sleep(ctx, TYD_MS(10)));
    say(ctx, 1000 + coins_1(state));
}

Test(reload_migration, what_a_stop_hook_has_left_is_not_migrated) {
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

Test(reload_migration, a_migration_that_fails_ends_that_actor_alone_and_is_reported) {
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

Test(reload_migration, an_actor_that_cannot_migrate_stops_on_its_old_code_and_state) {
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

Test(reload_migration, an_actor_that_cannot_migrate_while_it_waits_to_restart_stays_down) {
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

static blueprint *draw_extension(int number, uint32_t room) {
    blueprint *self = draw(number);
    self->purse.name = NULL;
    self->purse.restarts = 0;
    self->purse.extends = "puppet";
    self->purse.state_room = room;
    return self;
}

Test(reload_migration, an_extension_migrates_in_place_within_its_room) {
    open_bank(draw_extension(1, 0));
    EXPECT(reload(draw_extension(2, sizeof(purse_2))), TYD_CONFLICT);
    cr_assert(strstr(reload_error.message, "larger state_room"), "%s", reload_error.message);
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

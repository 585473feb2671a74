/* Failure, restarts and watches. */
#include "stage.h"

TestSuite(failure, .fini = close_stage);

static tyd_actor phoenix;

static void open_with_phoenix(uint32_t core, int64_t start_status) {
    OPEN_STAGE(.cores = 2);
    stage.notes_lives = true;
    AS(stage.director) {
        tyd_spawn_def def = {"phoenix", "ember", NUMBER(start_status), .place = TYD_ON_CORE,
                             .core = core};
        OK(tyd_spawn(ctx, &def, &phoenix));
        OK(tyd_watch_start(ctx, phoenix, OP_NOTE, NULL));
    }
}

static void expect_told(size_t index, tyd_actor about, tyd_status status) {
    cr_assert_lt(index, stage.entries);
    EXPECT(stage.journal[index].msg.sender.bits, about.bits);
    EXPECT(stage.journal[index].msg.status, status);
}

Test(failure, an_actor_starts_again_with_its_first_state_and_its_id_name_and_mail) {
    open_with_phoenix(1, TYD_OK);
    post(phoenix, OP_DIE, 1234);
    post(phoenix, OP_NOTE, 1);
    advance_ms(50);
    EXPECT(metric("actors_restarting"), 1);
    post(tyd_runtime_find(stage.runtime, "ember"), OP_NOTE, 2);
    advance_ms(1000);
    EXPECT_JOURNAL({0, STARTED, 0}, {0, STOPPED, 1234}, {100, STARTED, 0}, {100, OP_NOTE, 1},
                   {100, OP_NOTE, 2});
    EXPECT(metric("actors_restarted"), 1);
}

Test(failure, one_that_fails_on_every_start_backs_off_then_stops_and_its_watchers_are_told) {
    ON_EACH_CORE {
        open_with_phoenix(core, 1234);
        advance_ms(10000);
        EXPECT_JOURNAL({0, STARTED, 1234}, {100, STARTED, 1234}, {300, STARTED, 1234},
                       {700, STARTED, 1234}, {700, NOTICE, 1}, AT(700));
        expect_told(5, phoenix, 1234);
        EXPECT(tyd_runtime_find(stage.runtime, "ember").bits, 0);
        EXPECT(metric("requests") + metric("actors_restarting"), 0);
    }
}

Test(failure, a_long_good_run_forgives_earlier_failures) {
    open_with_phoenix(0, TYD_OK);
    for (int i = 0; i < 10; i++) {
        post(phoenix, OP_DIE, 1);
        advance_ms(60100);
        EXPECT(stage.journal[stage.entries - 1].at, TYD_MS(60100 * i + 100));
    }
    for (int i = 0; i < 4; i++) post(phoenix, OP_DIE, 1);
    advance_ms(10000);
    EXPECT(metric("actors_restarted"), 13);
    expect_told(stage.entries - 1, phoenix, 1);
}

Test(failure, what_the_failed_run_began_ends_with_it) {
    open_with_phoenix(0, TYD_OK);
    stage.notes_lives = false;
    AS(stage.director) OK(tyd_ask(ctx, &(tyd_ask_def){phoenix, OP_KEEP, OP_NOTE, NUMBER(0), 0, 0}));
    tyd_actor other = PUPPET(1);
    stage.entries = 0;
    AS(phoenix) {
        START(.every = TYD_MS(1));
        OK(tyd_subscribe(ctx, tyd_topic_of(1000, 0), OP_NOTE));
        OK(tyd_watch_start(ctx, other, OP_NOTE, NULL));
        OK(tyd_ask(ctx, &(tyd_ask_def){other, OP_DOZE, OP_NOTE, NUMBER(200), 0, 0}));
        EXPECT(tyd_fail(ctx, TYD_OK), TYD_FAILED);
    }
    advance_ms(1000);
    EXPECT_JOURNAL(AT(0), {200, OP_DOZE, 200});
    expect_told(0, phoenix, TYD_STOPPED);
    EXPECT(metric("timers") + metric("subscriptions"), 0);
    EXPECT(metric("requests"), 2); /* both ends of the director's watch */
}

Test(failure, a_stop_during_the_back_off_is_for_good) {
    open_with_phoenix(0, TYD_OK);
    post(phoenix, OP_DIE, 1234);
    advance_ms(50);
    AS(stage.director) OK(tyd_stop(ctx, phoenix));
    advance_ms(1000);
    EXPECT_JOURNAL({0, STARTED, 0}, {0, STOPPED, 1234}, AT(50));
    EXPECT(metric("actors_restarting") + metric("actors_restarted"), 0);
}

Test(failure, a_watcher_is_told_once_how_the_actor_ended) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        tyd_actor stopped = PUPPET(core), failed = PUPPET(core);
        AS(stage.director) {
            OK(tyd_watch_start(ctx, stopped, OP_NOTE, NULL));
            OK(tyd_watch_start(ctx, failed, OP_NOTE, NULL));
            OK(tyd_stop(ctx, stopped));
            EXPECT(tyd_watch_start(ctx, (tyd_actor){0}, OP_NOTE, NULL), TYD_INVALID);
            EXPECT(tyd_watch_start(ctx, failed, 1999, NULL), TYD_UNKNOWN_OPCODE);
        }
        post(failed, OP_DIE, 1234);
        tyd_sim_advance(stage.sim, TYD_DAYS(1));
        AS(stage.director) OK(tyd_watch_start(ctx, stopped, OP_NOTE, NULL));
        EXPECT(stage.entries, 3);
        expect_told(0, stopped, TYD_STOPPED);
        expect_told(1, failed, 1234);
        expect_told(2, stopped, TYD_NOT_FOUND);
    }
}

Test(failure, a_watch_that_is_cancelled_or_outlives_its_watcher_leaves_nothing) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        tyd_actor watched = PUPPET(core);
        tyd_watch watch = {0};
        AS(stage.director) OK(tyd_watch_start(ctx, watched, OP_NOTE, &watch));
        AS(PUPPET(0)) {
            EXPECT(tyd_watch_cancel(ctx, watch), TYD_NOT_FOUND);
            OK(tyd_watch_start(ctx, watched, OP_NOTE, NULL));
            OK(tyd_stop(ctx, tyd_self(ctx)));
        }
        AS(stage.director) {
            OK(tyd_watch_cancel(ctx, watch));
            /* This one's answer is in the mailbox already. */
            OK(tyd_watch_start(ctx, (tyd_actor){stage.director.bits + 99}, OP_NOTE, &watch));
            OK(tyd_watch_cancel(ctx, watch));
            EXPECT(tyd_watch_cancel(ctx, watch), TYD_NOT_FOUND);
        }
        EXPECT(metric("requests"), 0);
        post(watched, OP_DIE, 1);
        advance_ms(10);
        EXPECT(stage.entries, 0);
    }
}

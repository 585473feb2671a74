/* Spawning, sending and stopping, on one core and across cores. */
#include "stage.h"

TestSuite(actors, .fini = close_stage);

Test(actors, a_body_of_any_size_comes_back_whole_from_either_core) {
    OPEN_STAGE(.cores = 2);
    tyd_sim_client *clients[2];
    unsigned char bytes[300];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i * 7 + 1;
    for (int c = 0; c < 2; c++) {
        OK(tyd_sim_connect(stage.sim, &clients[c]));
        for (size_t size = 0; size < sizeof bytes; size++) {
            tyd_frame frame = {OP_SERVICE_ECHO, 0, 1, {bytes, size}};
            OK(tyd_sim_send(clients[c], frame));
            advance_ms(0);
            OK(tyd_sim_receive(clients[c], &frame));
            EXPECT(frame.body.size, size);
            EXPECT(memcmp(frame.body.data, bytes, size), 0);
        }
    }
}

Test(actors, a_send_that_cannot_be_delivered_on_this_core_fails_at_once) {
    OPEN_STAGE();
    tyd_actor other = PUPPET(0);
    AS(stage.director) {
        EXPECT(tyd_send(ctx, (tyd_actor){0}, OP_NOTE, TYD_NO_BODY), TYD_NOT_FOUND);
        EXPECT(tyd_send(ctx, (tyd_actor){UINT64_MAX}, OP_NOTE, TYD_NO_BODY), TYD_NOT_FOUND);
        EXPECT(tyd_send(ctx, other, 1999, TYD_NO_BODY), TYD_UNKNOWN_OPCODE);
        EXPECT(tyd_send(ctx, other, OP_NUMBER, TYD_NO_BODY), TYD_BAD_SIZE);
        EXPECT(tyd_send(ctx, other, OP_NOTE, tyd_bytes_of(NULL, 4)), TYD_INVALID);
        EXPECT(tyd_send(ctx, other, OP_NOTE, tyd_bytes_of("", TYD_BODY_MAX + 1)), TYD_INVALID);
        OK(tyd_stop(ctx, other));
        EXPECT(tyd_send(ctx, other, OP_NOTE, TYD_NO_BODY), TYD_NOT_FOUND);
    }
    EXPECT(stage.entries, 0);
    EXPECT(metric("undelivered_not_found"), 3);
    EXPECT(metric("undelivered_unknown_opcode"), 1);
    EXPECT(metric("undelivered_bad_size"), 1);
}

Test(actors, the_message_past_a_full_mailbox_is_refused_and_the_rest_keep_their_order) {
    OPEN_STAGE();
    tyd_actor receiver = PUPPET(0);
    AS(stage.director) {
        for (int i = 0; i < 1000; i++) OK(tyd_send(ctx, receiver, OP_NOTE, NUMBER(i)));
        EXPECT(tyd_send(ctx, receiver, OP_NOTE, NUMBER(1000)), TYD_FULL);
    }
    EXPECT(stage.entries, 1000);
    for (int i = 0; i < 1000; i++) EXPECT(stage.journal[i].value, i);
    EXPECT(stage.journal[0].msg.sender.bits, stage.director.bits);
    EXPECT(metric("undelivered_full"), 1);
    EXPECT(metric("mailbox_peak"), 1000);
    EXPECT(metric("mailbox_depth"), 0);
}

Test(actors, a_sender_on_another_core_gets_one_notice_that_counts_its_losses) {
    OPEN_STAGE(.cores = 2);
    tyd_actor receiver = PUPPET(1);
    AS(receiver)
    OK(tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_NUMBER, .body = NUMBER(0)}, NULL));
    tyd_sim_stall(stage.sim, 1, TYD_MS(5));
    AS(stage.director) {
        for (int i = 0; i < 1003; i++) OK(tyd_send(ctx, receiver, OP_NOTE, NUMBER(i)));
    }
    tyd_sim_stall(stage.sim, 0, TYD_MS(10));
    advance_ms(10);

    EXPECT(stage.entries, 1002);
    for (int i = 0; i < 1000; i++) EXPECT(stage.journal[i].value, i);
    EXPECT(stage.journal[1000].opcode, OP_NUMBER); /* the timer got through */
    tyd_notice notice = stage.journal[1001].notice;
    cr_assert(notice.to.bits == receiver.bits && notice.opcode == OP_NOTE);
    cr_assert(notice.reason == TYD_FULL && notice.count == 3);
}

Test(actors, sends_to_a_stalled_core_are_refused_at_the_crossing_limit) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.crossing = 10});
    tyd_actor receiver = PUPPET(1);
    tyd_sim_stall(stage.sim, 1, TYD_MS(5));
    AS(stage.director) {
        for (int i = 0; i < 10; i++) OK(tyd_send(ctx, receiver, OP_NOTE, NUMBER(i)));
        EXPECT(tyd_send(ctx, receiver, OP_NOTE, TYD_NO_BODY), TYD_FULL);
    }
    advance_ms(5);
    AS(stage.director) OK(tyd_send(ctx, receiver, OP_NOTE, NUMBER(10)));
    EXPECT(stage.entries, 11);
    EXPECT(metric("limit_crossing"), 1);
}

Test(actors, a_busy_actor_lets_its_neighbour_run_within_one_turn) {
    OPEN_STAGE();
    tyd_actor busy = spawn_on(0, "roomy");
    tyd_actor neighbour = PUPPET(0);
    AS(stage.director) {
        for (int i = 0; i < 100000; i++) OK(tyd_send(ctx, busy, OP_NOTE, TYD_NO_BODY));
        OK(tyd_send(ctx, neighbour, OP_NOTE, TYD_NO_BODY));
    }
    size_t at = 0;
    while (stage.journal[at].actor.bits != neighbour.bits) at++;
    cr_assert(at > 0 && at <= 200);
    EXPECT(stage.entries, 100001);
    cr_assert_gt(metric("turns_cut"), 0);
}

Test(actors, an_error_ends_one_message_alone) {
    OPEN_STAGE();
    tyd_actor actor = PUPPET(0);
    AS(stage.director) {
        for (int i = 1; i <= 5; i++) OK(tyd_send(ctx, actor, OP_FAIL, NUMBER(i == 3 ? 1234 : 0)));
    }
    EXPECT(stage.entries, 5);
    EXPECT(metric("handler_errors"), 1);
}

Test(actors, a_spawn_goes_where_it_is_told) {
    OPEN_STAGE(.cores = 8);
    uint32_t seen = 0;
    AS(PUPPET(5)) {
        tyd_actor first, second;
        OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = "puppet"}, &first));
        EXPECT(tyd_actor_core(first), 5);
        for (uint64_t key = 0; key < 100; key++) {
            tyd_spawn_def def = {.type = "puppet", .place = TYD_BY_KEY, .key = key};
            OK(tyd_spawn(ctx, &def, &first));
            OK(tyd_spawn(ctx, &def, &second));
            EXPECT(tyd_actor_core(first), tyd_actor_core(second));
            seen |= 1U << tyd_actor_core(first);
        }
    }
    EXPECT(seen, 0xff);
    EXPECT(metric("actors"), 203);
}

Test(actors, a_bad_spawn_is_refused_and_leaves_nothing) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.actors = 2, .names = 2});
    const struct {
        tyd_spawn_def def;
        tyd_status status;
    } cases[] = {
        {{0}, TYD_INVALID},
        {{.type = "nobody"}, TYD_NOT_FOUND},
        {{.type = "puppet", .place = TYD_ON_CORE, .core = 2}, TYD_INVALID},
        {{.type = "puppet", .core = 1}, TYD_INVALID},
        {{.type = "puppet", .state = {"nine bytes", 9}}, TYD_INVALID},
        {{.type = "puppet", .name = ""}, TYD_INVALID},
        {{.type = "puppet", .name = "director"}, TYD_EXISTS},
        {{.type = "puppet", .name = "director", .place = TYD_ON_CORE, .core = 1}, TYD_EXISTS},
        {{.type = "puppet", .name = "second"}, TYD_OK},
        {{.type = "puppet", .name = "third", .place = TYD_ON_CORE, .core = 1}, TYD_LIMIT},
        {{.type = "puppet"}, TYD_LIMIT},
    };
    AS(stage.director) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            tyd_actor actor = {1};
            EXPECT(tyd_spawn(ctx, &cases[i].def, &actor), cases[i].status);
            EXPECT(actor.bits != 0, cases[i].status == TYD_OK);
        }
    }
    EXPECT(metric("actors"), 2);
    EXPECT(metric("limit_actors") + metric("limit_names"), 2);
}

Test(actors, a_message_that_overtakes_a_spawn_waits_for_it) {
    OPEN_STAGE(.cores = 3);
    tyd_actor spawner = PUPPET(2);
    tyd_sim_stall(stage.sim, 1, TYD_MS(1));
    stage.notes_lives = true;
    tyd_spawn_def def = {.type = "puppet", .name = "new", .place = TYD_ON_CORE, .core = 1};
    AS(spawner) OK(tyd_spawn(ctx, &def, NULL));
    /* Core 1 reads core 0's ring before core 2's. */
    AS(stage.director) OK(tyd_send(ctx, tyd_find(ctx, "new"), OP_NOTE, NUMBER(7)));
    advance_ms(1);
    EXPECT_JOURNAL({1, STARTED, 0}, {1, OP_NOTE, 7});
}

Test(actors, an_actor_that_fails_to_start_tells_its_spawner_and_frees_its_name) {
    for (uint32_t core = 0; core < 2; core++, close_stage()) {
        OPEN_STAGE(.cores = 2);
        stage.notes_lives = true;
        tyd_actor actor = {0};
        tyd_spawn_def def = {"puppet", "doomed", NUMBER(1234), .place = TYD_ON_CORE, .core = core};
        AS(stage.director) OK(tyd_spawn(ctx, &def, &actor));
        EXPECT_JOURNAL({0, STARTED, 1234}, {0, NOTICE, 1});
        cr_assert(stage.journal[1].notice.to.bits == actor.bits);
        cr_assert(stage.journal[1].notice.reason == 1234 && stage.journal[1].notice.opcode == 0);
        EXPECT(tyd_runtime_find(stage.runtime, "doomed").bits, 0);
    }
}

Test(actors, a_stop_ends_timers_returns_mail_and_leaves_the_id_stale) {
    OPEN_STAGE();
    tyd_actor old = PUPPET(0);
    stage.notes_lives = true;
    AS(old) OK(tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_MS(1), .opcode = OP_NOTE}, NULL));
    AS(stage.director) {
        OK(tyd_send(ctx, old, OP_NOTE, TYD_NO_BODY));
        OK(tyd_send(ctx, old, OP_NOTE, TYD_NO_BODY));
        OK(tyd_stop(ctx, old));
    }
    PUPPET(0);
    AS(stage.director) {
        EXPECT(tyd_send(ctx, old, OP_NOTE, TYD_NO_BODY), TYD_NOT_FOUND);
        EXPECT(tyd_stop(ctx, old), TYD_NOT_FOUND);
    }
    advance_ms(10);
    EXPECT_JOURNAL({0, STOPPED, 0}, {0, NOTICE, 2}, {0, STARTED, 0});
    EXPECT(stage.journal[1].notice.reason, TYD_STOPPED);
    EXPECT(metric("timers"), 0);
    EXPECT(metric("undelivered_stopped"), 2);
}

Test(actors, posts_wait_for_room_and_are_refused_only_at_their_limit) {
    OPEN_STAGE(.limits = &(tyd_limits){.mailbox = 3, .posts = 50});
    for (int i = 0; i < 50; i++) OK(tyd_post(stage.runtime, stage.director, OP_NOTE, NUMBER(i)));
    EXPECT(tyd_post(stage.runtime, stage.director, OP_NOTE, TYD_NO_BODY), TYD_FULL);
    advance_ms(0);
    EXPECT(stage.entries, 50);
    for (int i = 0; i < 50; i++) EXPECT(stage.journal[i].value, i);
    EXPECT(metric("mailbox_peak"), 2);
    EXPECT(metric("limit_posts"), 1);
}

Test(actors, an_idle_runtime_takes_no_steps) {
    OPEN_STAGE(.cores = 4);
    AS(PUPPET(3))
    OK(tyd_timer_start(ctx, &(tyd_timer_def){.after = TYD_DAYS(2), .opcode = OP_NOTE}, NULL));
    uint64_t steps = metric("steps");
    tyd_sim_advance(stage.sim, TYD_DAYS(1));
    EXPECT(metric("steps"), steps);
}

static void expect_next_id_is_unknown(tyd_actor next) {
    AS(stage.director) tyd_send(ctx, next, OP_NOTE, TYD_NO_BODY);
    EXPECT(metric("undelivered_not_found"), 1);
}

Test(actors, an_id_that_is_yet_to_be_given_reaches_nobody) {
    OPEN_STAGE();
    tyd_actor next = {PUPPET(0).bits + 1};
    expect_next_id_is_unknown(next);
    EXPECT(PUPPET(0).bits, next.bits);
}

Test(actors, nor_does_the_next_id_of_a_slot_that_another_core_has_used) {
    OPEN_STAGE(.cores = 2);
    tyd_actor first = PUPPET(1);
    AS(first) OK(tyd_stop(ctx, first));
    tyd_actor next = {first.bits + (1 << 24)};
    expect_next_id_is_unknown(next);
    EXPECT(PUPPET(1).bits, next.bits);
}

Test(actors, a_service_is_the_only_one_of_its_type) {
    OPEN_STAGE();
    AS(stage.director)
    EXPECT(tyd_spawn(ctx, &(tyd_spawn_def){.type = "director"}, NULL), TYD_INVALID);
}

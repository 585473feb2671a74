/* Clients' frames, routes and limits, in virtual time. */
#include "wire.h"

TestSuite(clients, .fini = close_stage);

Test(clients, a_bad_frame_gets_its_status_and_the_connection_stays_open) {
    OPEN_STAGE();
    tyd_sim_client *client = connect_client();
    EXPECT(call(client, 9999, TYD_NO_BODY), TYD_UNKNOWN_OPCODE);
    EXPECT(call(client, OP_NOTE, TYD_NO_BODY), TYD_UNKNOWN_OPCODE);
    EXPECT(call(client, OP_SESSION_NUMBER, TYD_NO_BODY), TYD_BAD_SIZE);
    EXPECT(call(client, OP_SESSION_EMPTY, NUMBER(1)), TYD_BAD_SIZE);
    EXPECT(call(client, OP_AVATAR_ECHO, TYD_NO_BODY), TYD_NOT_BOUND);
    send_frame(client, 9999, 0, TYD_NO_BODY);
    EXPECT(call(client, OP_SESSION_EMPTY, TYD_NO_BODY), TYD_NO_REPLY);
    EXPECT(metric("frames_refused"), 6);
    EXPECT(stage.entries, 1);
}

Test(clients, each_has_its_own_actor_on_its_own_core_until_it_leaves) {
    OPEN_STAGE(.cores = 3);
    tyd_sim_client *clients[3];
    for (uint32_t i = 0; i < 3; i++) {
        clients[i] = connect_client();
        OK(call(clients[i], OP_SESSION_ECHO, TYD_NO_BODY));
        OK(call(clients[i], OP_SESSION_ECHO, TYD_NO_BODY));
        EXPECT(tyd_actor_core(last_entry()->actor), i);
    }
    EXPECT(metric("actors"), 4);
    tyd_client gone = last_entry()->msg.client;
    tyd_sim_disconnect(clients[2]);
    advance_ms(0);
    EXPECT(metric("actors"), 3);

    tyd_sim_client *newer = connect_client();
    AS(stage.director) OK(tyd_client_push(ctx, gone, 107, TYD_NO_BODY));
    EXPECT(last_entry()->notice.reason, TYD_NOT_FOUND);
    EXPECT(tyd_sim_receive(newer, &(tyd_frame){0}), TYD_NOT_FOUND);
}

Test(clients, frames_follow_a_binding_to_another_core) {
    OPEN_STAGE(.cores = 3);
    tyd_sim_client *client = connect_client();
    OK(call(client, OP_SERVICE_ECHO, TYD_NO_BODY));
    tyd_client id = last_entry()->msg.client;
    tyd_actor avatar = spawn_on(2, "avatar");
    AS(PUPPET(1)) {
        EXPECT(tyd_client_bind(ctx, id, "session", avatar), TYD_INVALID);
        OK(tyd_client_bind(ctx, id, "avatar", avatar));
    }
    OK(call(client, OP_AVATAR_ECHO, NUMBER(3)));
    EXPECT(last_entry()->actor.bits, avatar.bits);
    AS(avatar) OK(tyd_stop(ctx, avatar));
    EXPECT(call(client, OP_AVATAR_ECHO, TYD_NO_BODY), TYD_NOT_FOUND);
}

Test(clients, a_burst_for_one_actor_with_pings_and_errors_is_answered_in_order) {
    static const uint16_t opcodes[] = {OP_SESSION_ECHO, OP_SESSION_ECHO, 1, OP_SESSION_ECHO, 9999};
    OPEN_STAGE();
    tyd_sim_client *client = connect_client();
    for (uint32_t i = 1; i <= 1000; i++) send_frame(client, opcodes[i % 5], i, NUMBER(i));
    tyd_sim_finish(client);
    for (uint32_t i = 1; i <= 1000; i++) EXPECT(next_frame(client).request, i);
    EXPECT(tyd_sim_receive(client, &(tyd_frame){0}), TYD_STOPPED);
}

Test(clients, a_full_mailbox_on_another_core_pauses_the_socket_and_loses_nothing) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.mailbox = 4, .input_bytes = 720});
    connect_client();
    tyd_sim_client *client = connect_client();
    tyd_sim_stall(stage.sim, 0, TYD_MINUTES(5));
    for (int i = 0; i < 5000; i++) send_frame(client, OP_SERVICE_ECHO, 0, NUMBER(i));
    advance_ms(299000);
    EXPECT(metric("frames_received"), 10);
    EXPECT(metric("limit_input_bytes"), 1);
    advance_ms(2000);
    EXPECT(stage.entries, 5000);
    for (int i = 0; i < 5000; i++) EXPECT(stage.journal[i].value, i);
    EXPECT(metric("mailbox_peak"), 2);
}

Test(clients, reading_pauses_at_the_limit_of_open_requests) {
    OPEN_STAGE(.limits = &(tyd_limits){.client_requests = 3});
    tyd_sim_client *client = connect_client();
    for (uint32_t i = 1; i <= 5; i++) send_frame(client, OP_SESSION_KEEP, i, TYD_NO_BODY);
    advance_ms(600000);
    EXPECT(stage.entries, 3);
    AS(stage.journal[1].actor) OK(tyd_request_answer(ctx, stage.journal[1].kept, 1234, NUMBER(8)));
    tyd_frame reply = next_frame(client);
    cr_assert(reply.request == 2 && reply.status == 1234 && reply.body.size == 8);
    EXPECT(stage.entries, 4);
}

Test(clients, silence_closes_a_client_unless_it_is_owed_a_reply) {
    OPEN_STAGE();
    tyd_sim_client *silent = connect_client();
    tyd_sim_client *owed = connect_client();
    send_frame(owed, OP_SESSION_KEEP, 1, TYD_NO_BODY);
    advance_ms(30000);
    OK(call(silent, 1, TYD_NO_BODY));
    advance_ms(59999);
    cr_assert(!is_closed(silent));
    advance_ms(1);
    cr_assert(is_closed(silent) && !is_closed(owed));

    AS(stage.journal[0].actor)
    OK(tyd_request_answer(ctx, stage.journal[0].kept, TYD_OK, TYD_NO_BODY));
    advance_ms(59999);
    cr_assert(!is_closed(owed));
    advance_ms(1);
    EXPECT(metric("limit_idle_timeout"), 2);
}

Test(clients, a_frame_that_trickles_in_is_cut_off_at_its_deadline) {
    OPEN_STAGE();
    tyd_sim_client *client = connect_client();
    for (int second = 0; second < 10; second++) {
        OK(tyd_sim_write(client, tyd_bytes_of("", 1)));
        advance_ms(1000);
    }
    cr_assert(is_closed(client));
    EXPECT(metric("limit_frame_timeout"), 1);
}

Test(clients, a_header_that_declares_too_much_closes_the_connection) {
    OPEN_STAGE();
    tyd_sim_client *client = connect_client();
    OK(tyd_sim_write(client, tyd_bytes_of("\0\1\0\1\0\1\0\0\0\0\0\1", 12)));
    cr_assert(is_closed(client));
    EXPECT(metric("limit_frame_bytes"), 1);
}

Test(clients, one_that_never_reads_is_closed_and_others_are_unharmed) {
    static const char block[60000];
    OPEN_STAGE();
    tyd_sim_client *deaf = connect_client();
    tyd_sim_client *healthy = connect_client();
    int sent = 0;
    for (; !is_closed(deaf); sent++) send_frame(deaf, OP_SESSION_ECHO, 1, TYD_BODY(block));
    EXPECT(sent, ((1 << 20) + (256 << 10)) / (12 + sizeof block) + 1);
    EXPECT(metric("limit_output_bytes"), 1);
    OK(call(healthy, OP_SESSION_ECHO, TYD_BODY(block)));
}

Test(clients, five_thousand_pushes_in_one_step_go_in_one_write) {
    OPEN_STAGE();
    tyd_sim_client *client = connect_client();
    OK(call(client, OP_SERVICE_ECHO, TYD_NO_BODY));
    uint64_t writes = metric("writes");
    AS(stage.director) {
        for (int i = 0; i < 5000; i++)
            OK(tyd_client_push(ctx, last_entry()->msg.client, 107, NUMBER(i)));
    }
    for (int i = 0; i < 5000; i++) EXPECT(*(const int64_t *)next_frame(client).body.data, i);
    EXPECT(metric("writes"), writes + 1);
}

Test(clients, one_past_the_limit_is_refused_until_another_leaves) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.clients = 2});
    connect_client();
    tyd_sim_client *second = connect_client();
    cr_assert(is_closed(connect_client()));
    tyd_sim_finish(second);
    advance_ms(0);
    OK(call(connect_client(), 1, TYD_NO_BODY));
    EXPECT(metric("limit_clients"), 1);
}

Test(clients, refusals_leave_room_in_the_log_for_other_warnings) {
    open_logged_stage((tyd_sim_def){.limits = &(tyd_limits){.clients = 1}});
    for (int i = 0; i < 100; i++) connect_client();
    advance_ms(0);
    cr_assert_gt(metric("log_lines_dropped"), 0);
    OK(tyd_post(stage.runtime, stage.director, 999, TYD_NO_BODY));
    advance_ms(0);
    expect_log("opcode 999 from outside any actor did not reach");
}

Test(clients, shutdown_answers_what_is_open_then_closes) {
    OPEN_STAGE(.cores = 2);
    tyd_sim_client *client = connect_client();
    send_frame(client, OP_SESSION_KEEP, 1, TYD_NO_BODY);
    advance_ms(0);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(next_frame(client).status, TYD_STOPPED);
    cr_assert(is_closed(client) && is_closed(connect_client()));
}

static void flood_service(tyd_sim_client *client) {
    for (int i = 0; i < 600; i++) send_frame(client, OP_SERVICE_ECHO, 0, TYD_NO_BODY);
}

Test(clients, one_that_has_left_counts_against_the_limit_until_its_frames_are_handled) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.clients = 2});
    connect_client();
    tyd_sim_client *leaver = connect_client();
    tyd_sim_stall(stage.sim, 0, TYD_MS(10));
    flood_service(leaver);
    advance_ms(1);
    tyd_sim_disconnect(leaver);
    advance_ms(1);
    EXPECT(metric("clients"), 1);

    tyd_sim_client *early = connect_client();
    advance_ms(20);
    cr_assert(is_closed(early));
    cr_assert_not(is_closed(connect_client()));
}

static void send_to_self(tyd_ctx *ctx, const entry *last) {
    if (last->opcode == OP_SERVICE_ECHO) OK(tyd_send(ctx, stage.director, OP_NOTE, TYD_NO_BODY));
}

Test(clients, a_flood_of_frames_leaves_a_service_room_for_actors) {
    OPEN_STAGE();
    tyd_sim_client *clients[] = {connect_client(), connect_client(), connect_client()};
    stage.hook = send_to_self;
    for (int i = 0; i < 3; i++) flood_service(clients[i]);
    advance_ms(100);
    EXPECT(stage.entries, 2 * 3 * 600);
}

static void keep_own_mailbox_full(tyd_ctx *ctx, const entry *last) {
    if (last->opcode == OP_SERVICE_ECHO) stage.hook = NULL;
    while (tyd_send(ctx, stage.director, OP_NOTE, TYD_NO_BODY) == TYD_OK) continue;
}

Test(clients, a_frame_gets_into_a_mailbox_that_actors_keep_full) {
    OPEN_STAGE(.limits = &(tyd_limits){.mailbox = 8});
    tyd_sim_client *client = connect_client();
    stage.hook = keep_own_mailbox_full;
    OK(tyd_post(stage.runtime, stage.director, OP_NOTE, TYD_NO_BODY));
    EXPECT(call(client, OP_SERVICE_ECHO, TYD_NO_BODY), TYD_OK);
    cr_assert_lt(stage.entries, 100000);
}

static tyd_status address_nobody(tyd_ctx *ctx) {
    tyd_client nobody = {1};
    EXPECT(tyd_client_push(ctx, nobody, 107, TYD_NO_BODY), TYD_NOT_FOUND);
    EXPECT(tyd_client_kick(ctx, nobody, TYD_OK), TYD_NOT_FOUND);
    EXPECT(tyd_group_join(ctx, tyd_group_of(1500, 0), nobody), TYD_NOT_FOUND);
    return tyd_group_broadcast(ctx, tyd_group_of(1500, 0), 107, TYD_NO_BODY);
}

static tyd_status start_with(tyd_module_def module, tyd_limits limits, tyd_error *error) {
    static tyd_module_def kept;
    kept = module;
    build_stage((tyd_sim_def){.limits = &limits, .log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &kept}, NULL));
    return tyd_runtime_start(stage.runtime, error);
}

Test(clients, none_is_found_while_modules_are_prepared) {
    tyd_module_def early = TYD_MODULE_DEF(.name = "early", .on_prepare = address_nobody);
    OK(start_with(early, (tyd_limits){0}, NULL));
}

Test(clients, a_page_that_is_over_the_output_limit_fails_the_start) {
    static const char poster[5000];
    tyd_module_def site =
        TYD_MODULE_DEF(.name = "site",
                       .exports = TYD_EXPORTS(TYD_PAGE("/poster", "text/plain", poster)));
    OK(start_with(site, (tyd_limits){.output_bytes = 5000}, NULL));
    close_stage();
    tyd_error error;
    EXPECT(start_with(site, (tyd_limits){.output_bytes = 4999}, &error), TYD_LIMIT);
    cr_assert_str_eq(error.message, "the page \"/poster\" of the module \"site\" has 5000 bytes, "
                                    "and the limit output_bytes is 4999; raise that");
}

/* The login gate, and second logins. */
#include "wire.h"

TestSuite(logins, .fini = close_stage);

enum { OP_LOG_IN = 2000, OP_LOG_IN_FIRST, OP_QUEUE, OP_ADMIT };

static tyd_status note_client(tyd_ctx *ctx, void *state) {
    *(tyd_client *)state = tyd_start_client(ctx);
    EXPECT(tyd_start_argument(ctx).size, 0);
    return TYD_OK;
}

/* As a real one would, it waits for something first. */
static tyd_status log_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    char account[20] = "";
    if (msg->body.size > 0) memcpy(account, msg->body.data, msg->body.size);
    EXPECT(((tyd_client *)state)->bits, msg->client.bits);
    OK(tyd_sleep(ctx, TYD_MS(5)));
    tyd_login_def def = {account[0] ? account : NULL, .second = msg->opcode == OP_LOG_IN
                                                                    ? TYD_REPLACE_FIRST
                                                                    : TYD_REFUSE_SECOND};
    tyd_status status = tyd_client_login(ctx, msg->client, &def);
    return status == TYD_OK ? tyd_reply(ctx, msg, TYD_BODY(msg->client)) : status;
}

static tyd_request queued;

static tyd_status join_queue(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    OK(tyd_request_keep(ctx, msg, &queued));
    return tyd_timer_start(ctx, &(tyd_timer_def){.after = TYD_SEC(1), .opcode = OP_ADMIT}, NULL);
}

static tyd_status admit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    OK(tyd_client_login(ctx, *(tyd_client *)state, &(tyd_login_def){0}));
    return tyd_request_answer(ctx, queued, TYD_OK, TYD_NO_BODY);
}

#define DOOR(code)                                                                                 \
    {                                                                                              \
        .opcode = (code), .fn = log_in, .from_client = true, .before_login = true, .awaits = true, \
        .max_size = 19                                                                             \
    }

static const tyd_actor_def doorman = {
    .name = "doorman",
    .route = TYD_PER_CLIENT,
    .state_size = sizeof(tyd_client),
    .on_start = note_client,
    .handlers = TYD_HANDLERS(
        DOOR(OP_LOG_IN), DOOR(OP_LOG_IN_FIRST),
        {.opcode = OP_QUEUE, .fn = join_queue, .from_client = true, .before_login = true},
        {.opcode = OP_ADMIT, .fn = admit})};

/* Writes the first letter of its client's account in the journal, negated as it stops. */
static tyd_status greet(tyd_ctx *ctx, void *state) {
    tyd_client_info info;
    OK(tyd_client_describe(ctx, tyd_start_client(ctx), &info));
    *(char *)state = info.account[0];
    return say(ctx, info.account[0]);
}

static void see_off(tyd_ctx *ctx, void *state) {
    say(ctx, -*(char *)state);
}

static const tyd_actor_def usher = {.name = "usher",
                                    .route = TYD_PER_CLIENT,
                                    .state_size = 1,
                                    .on_start = greet,
                                    .on_stop = see_off,
                                    .starts_at_login = true};

static const tyd_module_def ushers = TYD_MODULE_DEF(.name = "ushers", .actors = TYD_ACTORS(&usher));

static const tyd_module_def door =
    TYD_MODULE_DEF(.name = "door", .opcodes = TYD_OPCODES({2000, 2009}),
                   .actors = TYD_ACTORS(&doorman), .login_gate = true);

static void open_gated_stage(uint32_t cores) {
    build_stage((tyd_sim_def){.cores = cores, .log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &door}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

static tyd_client latest;

static tyd_status enter(tyd_sim_client *client, uint16_t opcode, const char *account) {
    send_frame(client, opcode, 1, tyd_bytes_of(account, strlen(account)));
    advance_ms(5);
    tyd_frame reply = next_frame(client);
    if (reply.status == TYD_OK) memcpy(&latest, reply.body.data, sizeof latest);
    return reply.status;
}

Test(logins, only_marked_handlers_are_reached_before_the_login) {
    open_gated_stage(2);
    tyd_sim_client *client = connect_client(), *other = connect_client();
    EXPECT(call(client, OP_SESSION_ECHO, TYD_NO_BODY), TYD_NOT_LOGGED_IN);
    EXPECT(call(client, OP_SERVICE_ECHO, TYD_NO_BODY), TYD_NOT_LOGGED_IN);
    OK(call(client, OP_PING, TYD_NO_BODY));
    EXPECT(metric("actors"), 1);
    OK(enter(client, OP_LOG_IN, "ann"));
    OK(call(client, OP_SESSION_ECHO, TYD_NO_BODY));
    EXPECT(call(other, OP_SESSION_ECHO, TYD_NO_BODY), TYD_NOT_LOGGED_IN);
    AS(stage.director) {
        tyd_client_info info;
        OK(tyd_client_describe(ctx, latest, &info));
        cr_assert(info.is_logged_in && !info.can_resume && !info.is_websocket);
        cr_assert_str_eq(info.account, "ann");
        cr_assert_str_eq(info.address, "127.0.0.1:1");
    }
}

Test(logins, frames_right_behind_the_login_wait_for_it) {
    open_gated_stage(1);
    tyd_sim_client *client = connect_client();
    send_frame(client, OP_LOG_IN, 0, TYD_NO_BODY);
    send_frame(client, OP_SESSION_ECHO, 0, NUMBER(1));
    send_frame(client, OP_SESSION_ECHO, 2, NUMBER(2));
    advance_ms(5);
    EXPECT_JOURNAL({5, OP_SESSION_ECHO, 1}, {5, OP_SESSION_ECHO, 2});
}

Test(logins, frames_wait_too_for_a_login_whose_request_is_kept) {
    open_gated_stage(1);
    tyd_sim_client *client = connect_client();
    send_frame(client, OP_QUEUE, 1, TYD_NO_BODY);
    send_frame(client, OP_SESSION_ECHO, 2, TYD_NO_BODY);
    advance_ms(999);
    cr_assert(has_no_frame(client));
    advance_ms(1);
    for (uint32_t request = 1; request <= 2; request++) {
        tyd_frame reply = next_frame(client);
        cr_assert(reply.request == request && reply.status == TYD_OK);
    }
}

Test(logins, a_second_login_replaces_the_first_on_any_core) {
    for (uint32_t cores = 1; cores <= 2; close_stage(), cores++) {
        open_gated_stage(cores);
        tyd_sim_client *first = connect_client(), *second = connect_client();
        OK(enter(first, OP_LOG_IN, "ann"));
        OK(enter(first, OP_LOG_IN_FIRST, "ann"));
        OK(enter(second, OP_LOG_IN, "ann"));
        expect_goodbye(first, TYD_PARTED_REPLACED, TYD_OK);
        EXPECT(enter(connect_client(), OP_LOG_IN_FIRST, "ann"), TYD_EXISTS);
        OK(call(second, OP_SESSION_ECHO, TYD_NO_BODY));
    }
}

Test(logins, an_account_is_free_once_its_client_has_gone_or_taken_another) {
    open_gated_stage(3);
    tyd_sim_client *first = connect_client(), *second = connect_client(), *third = connect_client();
    OK(enter(first, OP_LOG_IN, "ann"));
    EXPECT(enter(second, OP_LOG_IN_FIRST, "ann"), TYD_EXISTS);
    EXPECT(call(second, OP_SESSION_ECHO, TYD_NO_BODY), TYD_NOT_LOGGED_IN);
    OK(enter(first, OP_LOG_IN, "bob"));
    OK(enter(second, OP_LOG_IN_FIRST, "ann"));
    tyd_client gone = latest;
    tyd_sim_disconnect(second);
    advance_ms(0);
    AS(stage.director) OK(tyd_client_login(ctx, gone, &(tyd_login_def){.account = "ann"}));
    EXPECT(last_entry()->notice.reason, TYD_NOT_FOUND);
    OK(enter(third, OP_LOG_IN_FIRST, "ann"));
}

static void give(tyd_ctx *ctx, tyd_client client, const char *account, tyd_second_login second) {
    OK(tyd_client_login(ctx, client, &(tyd_login_def){account, .second = second}));
}

/* On the next core, with no account yet. */
static tyd_sim_client *let_in(tyd_client *id) {
    tyd_sim_client *client = connect_client();
    OK(enter(client, OP_LOG_IN, ""));
    *id = latest;
    return client;
}

Test(logins, an_actor_that_starts_at_a_login_is_replaced_when_the_account_changes) {
    open_gated_stage(1);
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &ushers}, NULL));
    tyd_sim_client *client = connect_client();
    OK(enter(client, OP_LOG_IN, "ann"));
    OK(enter(client, OP_LOG_IN, "ann"));
    EXPECT(stage.entries, 1);
    OK(enter(client, OP_LOG_IN, "bob"));
    tyd_sim_disconnect(client);
    advance_ms(1);
    static const int64_t lives[] = {'a', -'a', 'b', -'b'};
    EXPECT(stage.entries, 4);
    for (size_t i = 0; i < 4; i++) EXPECT(stage.journal[i].value, lives[i]);
}

Test(logins, an_actor_that_starts_at_a_login_outlasts_a_second_with_no_account) {
    open_gated_stage(1);
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &ushers}, NULL));
    tyd_sim_client *client = connect_client();
    OK(enter(client, OP_LOG_IN, ""));
    OK(enter(client, OP_LOG_IN, ""));
    EXPECT(stage.entries, 1);
}

Test(logins, a_load_gives_such_an_actor_once_to_each_client_that_has_logged_in) {
    open_gated_stage(2);
    OK(enter(connect_client(), OP_LOG_IN, "ann"));
    OK(enter(connect_client(), OP_LOG_IN, "bob"));
    OK(call(connect_client(), OP_PING, TYD_NO_BODY));
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &ushers}, NULL));
    advance_ms(1);
    EXPECT(stage.entries, 2);
    EXPECT(stage.journal[0].value + stage.journal[1].value, 'a' + 'b');
    static const tyd_module_def another = TYD_MODULE_DEF(.name = "another");
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &another}, NULL));
    advance_ms(1);
    EXPECT(stage.entries, 2);
}

Test(logins, a_reload_that_brings_such_a_type_back_starts_it_again) {
    open_gated_stage(1);
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &ushers}, NULL));
    OK(enter(connect_client(), OP_LOG_IN, "ann"));
    static const tyd_module_def none = TYD_MODULE_DEF(.name = "ushers");
    OK(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){.module = &none}, 1, NULL, NULL));
    advance_ms(1);
    OK(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){.module = &ushers}, 1, NULL, NULL));
    advance_ms(1);
    static const int64_t lives[] = {'a', -'a', 'a'};
    EXPECT(stage.entries, 3);
    for (size_t i = 0; i < 3; i++) EXPECT(stage.journal[i].value, lives[i]);
}

Test(logins, an_account_leads_to_its_client_whose_name_is_its_own_unless_one_is_given) {
    open_gated_stage(1);
    tyd_sim_client *client = connect_client();
    OK(enter(client, OP_LOG_IN, "ann"));
    char name[TYD_LOGIN_NAME_MAX + 2] = "";
    memset(name, 'x', TYD_LOGIN_NAME_MAX + 1);
    tyd_client_info info;
    AS(stage.director) {
        EXPECT(tyd_client_find(ctx, "ann").bits, latest.bits);
        EXPECT(tyd_client_find(ctx, "Ann").bits | tyd_client_find(ctx, name).bits, 0);
        OK(tyd_client_describe(ctx, latest, &info));
        cr_assert_str_eq(info.name, "ann");
        EXPECT(tyd_client_login(ctx, latest, &(tyd_login_def){"ann", .name = name}), TYD_INVALID);
        EXPECT(tyd_client_login(ctx, latest, &(tyd_login_def){.name = "Ann"}), TYD_INVALID);
        OK(tyd_client_login(ctx, latest, &(tyd_login_def){"ann", .name = name + 1}));
        OK(tyd_client_describe(ctx, latest, &info));
        cr_assert_str_eq(info.name, name + 1);
    }
    tyd_sim_disconnect(client);
    advance_ms(1);
    AS(stage.director) EXPECT(tyd_client_find(ctx, "ann").bits, 0);
}

Test(logins, a_burst_that_comes_back_to_an_account_still_holds_it) {
    for (int second = TYD_REPLACE_FIRST; second <= TYD_REFUSE_SECOND; close_stage(), second++) {
        open_gated_stage(2);
        tyd_client id;
        tyd_sim_client *client = let_in(&id);
        AS(PUPPET(1)) {
            give(ctx, id, "ann", second);
            give(ctx, id, "bob", second);
            give(ctx, id, "ann", second);
        }
        EXPECT(enter(connect_client(), OP_LOG_IN_FIRST, "ann"), TYD_EXISTS);
        OK(enter(connect_client(), OP_LOG_IN_FIRST, "bob"));
        cr_assert_not(is_closed(client));
    }
}

Test(logins, a_login_for_a_client_that_has_gone_replaces_nobody) {
    open_gated_stage(2);
    tyd_client here, gone;
    tyd_sim_client *holder = let_in(&here);
    tyd_sim_disconnect(let_in(&gone));
    OK(enter(holder, OP_LOG_IN, "ann"));
    AS(stage.director) give(ctx, gone, "ann", TYD_REPLACE_FIRST);
    EXPECT(last_entry()->notice.reason, TYD_NOT_FOUND);
    cr_assert_not(is_closed(holder));
    EXPECT(enter(connect_client(), OP_LOG_IN_FIRST, "ann"), TYD_EXISTS);
}

Test(logins, of_two_whose_logins_cross_exactly_one_stays) {
    for (int second = TYD_REPLACE_FIRST; second <= TYD_REFUSE_SECOND; close_stage(), second++) {
        open_gated_stage(2);
        tyd_client near_id, far_id;
        tyd_sim_client *near = let_in(&near_id), *far = let_in(&far_id);
        OK(enter(far, OP_LOG_IN, "ann"));
        AS(stage.director) {
            give(ctx, far_id, "ann", second);
            give(ctx, near_id, "ann", TYD_REPLACE_FIRST);
        }
        EXPECT(is_closed(near) + is_closed(far), 1);
        EXPECT(enter(connect_client(), OP_LOG_IN_FIRST, "ann"), TYD_EXISTS);
    }
}

Test(logins, of_many_at_once_exactly_one_stays) {
    open_gated_stage(4);
    tyd_sim_client *clients[12];
    for (size_t i = 0; i < 12; i++)
        send_frame(clients[i] = connect_client(), OP_LOG_IN, 1, tyd_bytes_of("ann", 3));
    advance_ms(5);
    EXPECT(metric("clients"), 1);
    EXPECT(metric("clients_kicked"), 11);
}

Test(logins, a_stranger_is_closed_though_it_keeps_pinging) {
    open_gated_stage(1);
    follow_lives();
    tyd_sim_client *stranger = connect_client(), *member = connect_client();
    OK(call(stranger, OP_PING, TYD_NO_BODY));
    OK(enter(member, OP_LOG_IN, ""));
    advance_ms(40000);
    OK(call(stranger, OP_PING, TYD_NO_BODY));
    OK(call(member, OP_PING, TYD_NO_BODY));
    advance_ms(40000);
    EXPECT_JOURNAL(LIFE(0, CONNECTED, 0), LIFE(0, CONNECTED, 0), LIFE(5, LOGGED_IN, 0),
                   LIFE(60000, DISCONNECTED, TYD_PARTED_NO_LOGIN));
    cr_assert(is_closed(stranger) && !is_closed(member));
}

Test(logins, so_is_a_connection_that_never_becomes_a_client_on_whatever_core) {
    open_gated_stage(2);
    tyd_client ids[2];
    for (size_t i = 0; i < 2; i++) let_in(&ids[i]);
    tyd_sim_client *still = connect_client(), *roaming = connect_client();
    for (uint32_t i = 0; i < 600; i++) {
        EXPECT(call(still, OP_ACKNOWLEDGE, NUMBER(0)), TYD_INVALID);
        /* A wrong token, for a client on the other core. */
        uint8_t resume[RESUME_SIZE] = {0};
        tyd_writer writer = tyd_writer_of(resume, sizeof resume);
        tyd_write_u64(&writer, ids[i % 2].bits);
        EXPECT(call(roaming, OP_RESUME, TYD_BODY(resume)), TYD_NOT_FOUND);
        advance_ms(100);
    }
    advance_ms(250);
    cr_assert(is_closed(still) && is_closed(roaming));
    EXPECT(metric("limit_login_timeout"), 2);
}

Test(logins, with_no_gate_a_login_says_what_is_missing) {
    open_logged_stage((tyd_sim_def){0});
    tyd_client id;
    join_stage(&id);
    AS(stage.director) EXPECT(tyd_client_login(ctx, id, &(tyd_login_def){0}), TYD_INVALID);
    expect_log(".login_gate = true");
}

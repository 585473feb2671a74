/* Clients of one node, and game code on another. */
#include "troupe.h"

static void open_three(void) {
    troupe_open();
    fleet.modules[2] = &gate_module;
    troupe_start(3);
}

TestSuite(clients, .init = open_three, .fini = troupe_close);

static tyd_status enter(tyd_sim_client *client, uint16_t opcode, tyd_client *id) {
    send_frame(client, opcode, 1, tyd_text("ann"));
    tyd_frame reply = next_frame(client);
    if (reply.status == TYD_OK && id) memcpy(id, reply.body.data, sizeof *id);
    return reply.status;
}

static tyd_sim_client *enter_on(size_t index, tyd_client *id) {
    on_node(index);
    tyd_sim_client *client = connect_client();
    OK(enter(client, OP_LOG_IN, id));
    return client;
}

static int64_t where(tyd_sim_client *client) {
    send_frame(client, OP_WHERE, 2, TYD_NO_BODY);
    tyd_frame reply;
    FLEET_AWAIT(tyd_sim_receive(client, &reply) == TYD_OK);
    OK(reply.status);
    int64_t node;
    return *(int64_t *)memcpy(&node, reply.body.data, sizeof node);
}

Test(clients, pushes_groups_binds_and_kicks_keep_their_order) {
    const tyd_group guild = {OP_PUSHED, 1};
    tyd_client id = {0};
    int64_t key = key_on(2);
    tyd_sim_client *client = enter_on(0, &id);
    tyd_actor far = puppet_on(1);
    AS(far) {
        OK(tyd_client_push(ctx, id, OP_PUSHED, NUMBER(1)));
        OK(tyd_group_join(ctx, guild, id));
        OK(tyd_group_broadcast(ctx, guild, OP_PUSHED, NUMBER(2)));
        OK(tyd_group_leave(ctx, guild, id));
        OK(tyd_group_broadcast(ctx, guild, OP_PUSHED, NUMBER(-1)));
        OK(tyd_client_push(ctx, id, OP_PUSHED, NUMBER(3)));
        OK(tyd_client_bind_to(ctx, id, "locker", TYD_BODY(key)));
    }
    for (int i = 1; i <= 3; i++) expect_push(client, OP_PUSHED, i);
    EXPECT(where(client), number_of(2));

    tyd_actor avatar = {0};
    AS(far) {
        OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = "avatar"}, &avatar));
        OK(tyd_client_bind(ctx, id, "avatar", avatar));
    }
    OK(call(client, OP_AVATAR_ECHO, NUMBER(4)));
    cr_assert(last_entry()->actor.bits == avatar.bits && last_entry()->msg.client.bits == id.bits);
    AS(far) OK(tyd_client_kick(ctx, id, TYD_REFUSED));
    expect_goodbye(client, TYD_PARTED_KICKED, TYD_REFUSED);
    AS(far) OK(tyd_client_push(ctx, id, OP_PUSHED, NUMBER(5)));
    expect_last(NOTICE, TYD_NOT_FOUND);
}

Test(clients, a_second_login_is_noticed_across_nodes) {
    tyd_sim_client *first = enter_on(0, NULL);
    on_node(1);
    EXPECT(enter(connect_client(), OP_LOG_IN_FIRST, NULL), TYD_EXISTS);
    cr_assert(!is_closed(first));
    enter_on(2, NULL);
    expect_goodbye(first, TYD_PARTED_REPLACED, TYD_OK);
    fleet_crash(2);
    on_node(1);
    advance_ms(10000);
    OK(enter(connect_client(), OP_LOG_IN_FIRST, NULL));
}

Test(clients, of_two_logins_during_a_partition_one_is_left) {
    tyd_sim_cut(NULL, fleet.nodes[0], true);
    tyd_sim_cut(fleet.nodes[0], NULL, true);
    tyd_sim_client *first = enter_on(0, NULL), *second = enter_on(1, NULL);
    cr_assert(!is_closed(first) && !is_closed(second));
    tyd_sim_cut(NULL, fleet.nodes[0], false);
    tyd_sim_cut(fleet.nodes[0], NULL, false);
    advance_ms(2000);
    cr_assert_neq(is_closed(first), is_closed(second));
}

Test(clients, a_request_for_a_node_that_has_died_ends_and_the_bind_goes_on) {
    tyd_client id = {0};
    int64_t key = key_on(2);
    tyd_sim_client *client = enter_on(0, &id);
    tyd_actor near = puppet_on(0);
    AS(near) OK(tyd_client_bind_to(ctx, id, "locker", TYD_BODY(key)));
    fleet_crash(2);
    send_frame(client, OP_WHERE, 1, TYD_NO_BODY);
    advance_ms(10000);
    EXPECT(next_frame(client).status, TYD_TIMEOUT);
    EXPECT(where(client), ask_where(1, key));
}

Test(clients, a_drained_nodes_client_resumes_elsewhere_with_its_login_binds_and_groups) {
    const tyd_group guild = {OP_PUSHED, 1};
    OK(fleet_stop(2));
    int64_t key = key_on(0);
    tyd_sim_client *client = connect_client();
    OK(call(client, OP_HELLO, tyd_bytes_of("\0\3", 2)));
    tyd_client id = {0};
    OK(enter(client, OP_LOG_IN, &id));
    tyd_actor far = puppet_on(1);
    AS(far) {
        OK(tyd_client_bind_to(ctx, id, "locker", TYD_BODY(key)));
        OK(tyd_group_join(ctx, guild, id));
    }
    EXPECT(where(client), number_of(0));

    OK(tyd_cluster_drain(fleet_runtime(0), NULL));
    tyd_frame goodbye = next_frame(client);
    tyd_reader body = tyd_reader_of(goodbye.body);
    cr_assert(goodbye.opcode == OP_GOODBYE && tyd_read_u16(&body) == TYD_PARTED_MOVED &&
              tyd_read_u16(&body) == TYD_OK);
    uint8_t room[RESUME_SIZE];
    tyd_writer resume = tyd_writer_of(room, sizeof room);
    tyd_write_bytes(&resume, tyd_read_bytes(&body, TOKEN_SIZE));
    tyd_write_u32(&resume, 1);
    tyd_write_u64(&resume, 2);
    OK(fleet_stop(0));

    AS(far) OK(tyd_group_broadcast(ctx, guild, OP_PUSHED, NUMBER(1)));
    client = connect_client();
    OK(call(client, OP_RESUME, tyd_written(&resume)));
    expect_push(client, OP_PUSHED, 1);
    EXPECT(where(client), number_of(1));
    EXPECT(enter(connect_client(), OP_LOG_IN_FIRST, NULL), TYD_EXISTS);
}

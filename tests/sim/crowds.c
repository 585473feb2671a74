/* Clients in numbers: groups, kicks, and the limits on rate and address. */
#include "wire.h"

TestSuite(crowds, .fini = close_stage);

enum { OP_NEWS = 1500 };

static const tyd_group room = {1501, 7};

Test(crowds, a_broadcast_reaches_each_member_once_even_right_behind_its_join) {
    OPEN_STAGE(.cores = 3);
    tyd_sim_client *clients[6];
    tyd_client ids[6];
    for (size_t i = 0; i < 6; i++) clients[i] = join_stage(&ids[i]);
    const int64_t large[20] = {1};
    AS(stage.director) {
        for (size_t i = 0; i < 10; i++) OK(tyd_group_join(ctx, room, ids[i % 5]));
        OK(tyd_group_join(ctx, tyd_group_of(room.kind, 8), ids[5]));
        OK(tyd_group_broadcast(ctx, room, OP_NEWS, TYD_BODY(large)));
        OK(tyd_client_push(ctx, ids[1], OP_NEWS, NUMBER(2)));
        OK(tyd_group_leave(ctx, room, ids[2]));
        OK(tyd_group_leave(ctx, room, ids[5]));
        OK(tyd_group_broadcast(ctx, room, OP_NEWS, NUMBER(3)));
        EXPECT(tyd_group_broadcast(ctx, room, OP_GOODBYE, NUMBER(3)), TYD_INVALID);
    }
    for (size_t i = 0; i < 6; i++) {
        if (i < 5) expect_push(clients[i], OP_NEWS, 1);
        if (i == 1) expect_push(clients[i], OP_NEWS, 2);
        if (i < 5 && i != 2) expect_push(clients[i], OP_NEWS, 3);
        cr_assert(has_no_frame(clients[i]));
    }
    EXPECT(metric("memberships"), 5);
}

Test(crowds, a_switch_takes_a_client_out_of_the_other_groups_of_that_kind) {
    OPEN_STAGE(.cores = 3);
    tyd_client id;
    tyd_sim_client *client = join_stage(&id);
    const tyd_group groups[] = {{room.kind, 8}, {room.kind, 9}, room, {room.kind + 1, 8}};
    AS(stage.director) {
        for (size_t i = 0; i < 4; i++) OK(tyd_group_join(ctx, groups[i], id));
        OK(tyd_group_switch(ctx, room, id));
        for (int i = 0; i < 4; i++) OK(tyd_group_broadcast(ctx, groups[i], OP_NEWS, NUMBER(i)));
    }
    expect_push(client, OP_NEWS, 2);
    expect_push(client, OP_NEWS, 3);
    EXPECT(metric("memberships"), 2);
}

Test(crowds, a_broadcast_crosses_only_to_cores_that_have_members) {
    OPEN_STAGE(.cores = 3);
    tyd_sim_client *clients[3];
    tyd_client ids[3];
    for (size_t i = 0; i < 3; i++) clients[i] = join_stage(&ids[i]);
    tyd_sim_disconnect(clients[2]);
    advance_ms(0);
    AS(stage.director) for (size_t i = 0; i < 3; i++) OK(tyd_group_join(ctx, room, ids[i]));
    EXPECT(last_entry()->notice.reason, TYD_NOT_FOUND);

    uint64_t before = metric("crossings");
    AS(stage.director) OK(tyd_group_broadcast(ctx, room, OP_NEWS, NUMBER(1)));
    EXPECT(metric("crossings"), before + 1);
    tyd_sim_disconnect(clients[1]);
    advance_ms(0);
    AS(stage.director) OK(tyd_group_broadcast(ctx, room, OP_NEWS, NUMBER(1)));
    EXPECT(metric("crossings"), before + 1);
    EXPECT(metric("memberships"), 1);
}

Test(crowds, a_member_that_never_reads_is_closed_and_the_rest_miss_nothing) {
    OPEN_STAGE(.limits = &(tyd_limits){.output_bytes = 4096, .memberships = 2});
    tyd_client ids[3];
    tyd_sim_client *deaf = join_stage(&ids[0]), *keen = join_stage(&ids[1]);
    join_stage(&ids[2]);
    AS(stage.director) {
        for (size_t i = 0; i < 3; i++)
            EXPECT(tyd_group_join(ctx, room, ids[i]), i < 2 ? TYD_OK : TYD_LIMIT);
    }
    for (int64_t i = 0; i < 300; i++) {
        int64_t news[128] = {i};
        AS(stage.director) OK(tyd_group_broadcast(ctx, room, OP_NEWS, TYD_BODY(news)));
        expect_push(keen, OP_NEWS, i);
    }
    cr_assert(is_closed(deaf));
    EXPECT(metric("memberships"), 1);
}

Test(crowds, a_kick_follows_what_was_sent_before_it_and_ends_the_clients_actor) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2);
        tyd_client id;
        tyd_sim_client *client = join_stage(&id);
        tyd_actor guard = PUPPET(core);
        follow_lives();
        AS(guard) {
            OK(tyd_client_push(ctx, id, OP_NEWS, NUMBER(1)));
            OK(tyd_client_kick(ctx, id, 1234));
            tyd_client_kick(ctx, id, 1235);
        }
        expect_push(client, OP_NEWS, 1);
        expect_goodbye(client, TYD_PARTED_KICKED, 1234);
        EXPECT_JOURNAL(LIFE(0, DISCONNECTED, TYD_PARTED_KICKED));
        EXPECT(metric("actors"), 2);
    }
}

Test(crowds, a_goodbye_reaches_a_client_that_has_sent_more_than_was_read) {
    OPEN_STAGE(.limits = &(tyd_limits){.client_rate = 1, .client_burst = 1});
    tyd_client id;
    tyd_sim_client *client = join_stage(&id);
    for (int i = 0; i < 5000; i++) send_frame(client, OP_SESSION_ECHO, 0, NUMBER(i));
    advance_ms(0);
    AS(stage.director) OK(tyd_client_kick(ctx, id, 1234));
    expect_goodbye(client, TYD_PARTED_KICKED, 1234);
    EXPECT(metric("clients"), 0);
}

Test(crowds, each_way_of_going_has_its_reason) {
    OPEN_STAGE();
    follow_lives();
    tyd_sim_client *clients[4];
    for (size_t i = 0; i < 4; i++) OK(call(clients[i] = connect_client(), OP_PING, TYD_NO_BODY));
    stage.entries = 0;
    tyd_sim_finish(clients[0]);
    advance_ms(1);
    tyd_sim_disconnect(clients[1]);
    advance_ms(1);
    OK(tyd_sim_write(clients[2], tyd_bytes_of("\1\0\0\0\0\1\0\0\0\0\0\0", 12)));
    advance_ms(60000);
    EXPECT_JOURNAL(
        LIFE(0, DISCONNECTED, TYD_PARTED_BY_CHOICE), LIFE(1, DISCONNECTED, TYD_PARTED_LOST),
        LIFE(2, DISCONNECTED, TYD_PARTED_BAD_INPUT), LIFE(60000, DISCONNECTED, TYD_PARTED_SILENT));
}

Test(crowds, a_client_gets_its_burst_and_then_its_rate_and_loses_nothing) {
    OPEN_STAGE(.limits = &(tyd_limits){
                   .client_rate = 10, .client_burst = 5, .idle_timeout = TYD_MS(500)});
    tyd_sim_client *client = connect_client();
    for (int64_t i = 0; i < 25; i++) send_frame(client, OP_SESSION_ECHO, 0, NUMBER(i));
    tyd_sim_finish(client);
    advance_ms(5000);
    EXPECT(stage.entries, 25);
    for (int64_t i = 0; i < 25; i++) {
        EXPECT(stage.journal[i].value, i);
        EXPECT(stage.journal[i].at, TYD_MS(100) * (i < 5 ? 0 : i - 4));
    }
    cr_assert(is_closed(client) && metric("limit_client_rate") > 0);
}

Test(crowds, a_client_that_keeps_to_the_rate_is_never_paused) {
    OPEN_STAGE(.limits = &(tyd_limits){.client_rate = 10, .client_burst = 1});
    tyd_sim_client *client = connect_client();
    for (int i = 0; i < 10; i++, advance_ms(100)) OK(call(client, OP_PING, TYD_NO_BODY));
    EXPECT(metric("limit_client_rate"), 0);
}

Test(crowds, an_address_shares_its_rate_so_that_a_flood_starves_no_neighbour) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.address_rate = 2000});
    tyd_sim_client *neighbour = connect_client();
    for (int i = 0; i < 20; i++) {
        tyd_sim_client *flooder = connect_client();
        for (int j = 0; j < 2000; j++) send_frame(flooder, OP_PING, 0, TYD_NO_BODY);
    }
    advance_ms(500);
    for (int i = 0; i < 90; i++) {
        send_frame(neighbour, OP_PING, 1, TYD_NO_BODY);
        advance_ms(50);
        OK(next_frame(neighbour).status);
    }
    cr_assert_leq(metric("frames_received"), (5 + 1) * 2000);
    cr_assert_gt(metric("frames_received"), 5 * 2000);
    cr_assert(metric("limit_address_rate") > 0 && metric("limit_client_rate") == 0);
}

Test(crowds, an_address_pays_for_bytes_and_connections_and_its_debt_outlasts_them) {
    static const char large[60 << 10];
    OPEN_STAGE(.limits = &(tyd_limits){.address_rate = 100});
    tyd_sim_client *client = connect_client();
    for (int i = 0; i < 50; i++) send_frame(client, OP_PING, 0, TYD_BODY(large));
    advance_ms(5000);
    cr_assert_leq(metric("frames_received"), 11);

    close_stage();
    OPEN_STAGE(.limits = &(tyd_limits){.address_rate = 100});
    for (int i = 0; i < 100; i++) {
        client = connect_client();
        if (!is_closed(client)) tyd_sim_disconnect(client);
    }
    EXPECT(metric("limit_address_rate"), 100 - 16);
    advance_ms(3000);
    OK(call(connect_client(), OP_PING, TYD_NO_BODY));
}

Test(crowds, one_address_gets_only_so_many_seats_on_all_cores_together) {
    OPEN_STAGE(.cores = 3, .limits = &(tyd_limits){.address_clients = 2});
    tyd_sim_client *first = connect_client(), *second = connect_client();
    cr_assert(is_closed(connect_client()) && !is_closed(second));
    EXPECT(metric("limit_address_clients"), 1);
    OK(call(first, OP_PING, TYD_NO_BODY));
    tyd_sim_disconnect(first);
    advance_ms(0);
    OK(call(connect_client(), OP_PING, TYD_NO_BODY));
}

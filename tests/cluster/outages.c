/* What a cluster does while a node, the network or the database is away. */
#include "cluster/view.h"
#include "runtime/runtime.h"
#include "troupe.h"

TestSuite(outages, .init = troupe_open, .fini = troupe_close);

static void cut_network(size_t count, bool is_cut) {
    for (size_t i = 0; i < count; i++) OK(tyd_sim_cut(fleet.nodes[i], NULL, is_cut));
}

static void set_database(size_t count, tyd_sim_store_fault fault) {
    for (size_t i = 0; i < count; i++) tyd_sim_set_store(fleet.nodes[i], fault, 0);
}

static tyd_duration time_until_served(size_t from, int64_t key) {
    const tyd_time began = fleet_now();
    FLEET_AWAIT(ask_where(from, key) > 0);
    return fleet_now() - began;
}

Test(outages, a_dead_nodes_keys_are_served_again_within_10_seconds) {
    troupe_start(3);
    int64_t key = key_on(2);
    fleet_crash(2);
    cr_assert_leq(time_until_served(0, key), TYD_SEC(10));
}

Test(outages, a_node_that_joins_or_leaves_moves_only_its_share) {
    enum { KEYS = 200 };
    troupe_start(3);
    int64_t before[KEYS], moved = 0;
    for (int64_t key = 0; key < KEYS; key++) before[key] = ask_where(0, key);
    fleet_start(3);
    fleet_settle();
    for (int64_t key = 0; key < KEYS; key++) {
        int64_t now = ask_where(1, key);
        cr_assert(now == before[key] || now == number_of(3));
        moved += now != before[key];
    }
    cr_assert(moved > KEYS / 8 && moved < KEYS / 2);
    OK(fleet_stop(3));
    for (int64_t key = 0; key < KEYS; key++) EXPECT(ask_where(2, key), before[key]);
}

Test(outages, a_node_that_was_paused_past_its_lease_runs_nothing_more) {
    troupe_start(2);
    int64_t key = key_on(1);
    tyd_actor sleeper = puppet_on(1);
    AS(sleeper) START(.after = TYD_SEC(1));
    OK(tyd_sim_pause(fleet.nodes[1], TYD_SEC(15)));
    cr_assert_leq(time_until_served(0, key), TYD_SEC(10));
    advance_ms(15000);
    cr_assert(fleet_info(1).is_expelled && stage.entries == 0);
    EXPECT(fleet_stop(1), TYD_UNAVAILABLE);
}

Test(outages, a_node_that_alone_is_cut_off_from_the_network_gives_its_keys_up) {
    troupe_start(3);
    int64_t key = key_on(2);
    OK(tyd_sim_cut(NULL, fleet.nodes[2], true));
    cr_assert_leq(time_until_served(0, key), TYD_SEC(10));
    cr_assert(fleet_info(2).is_expelled);
}

Test(outages, without_the_network_queues_are_bounded_requests_end_and_all_recovers) {
    fleet.limits.link_bytes = 1 << 20;
    troupe_start(2);
    int64_t own_key = key_on(0), key = key_on(1);
    tyd_actor far = puppet_on(1), near = puppet_on(0);
    cut_network(2, true);
    static int64_t body[1 << 10];
    size_t sent = 0;
    AS(near) {
        tyd_status status;
        while ((status = tyd_send(ctx, far, OP_NOTE, TYD_BODY(body))) == TYD_OK)
            CHECK(++sent < 200);
        EXPECT(status, TYD_FULL);
    }
    advance_ms(60000);
    EXPECT(ask_where(0, key), -TYD_UNAVAILABLE);
    EXPECT(ask_where(0, own_key), number_of(0));
    cr_assert(fleet_info(0).nats_fault.message[0] && !fleet_info(0).is_expelled &&
              !fleet_info(1).is_expelled);
    cut_network(2, false);
    FLEET_AWAIT(stage.entries == sent && !fleet_info(0).nats_fault.message[0]);
    cr_assert_leq(time_until_served(0, key), TYD_SEC(2));
}

Test(outages, without_the_database_requests_end_and_every_node_comes_back) {
    troupe_start(3);
    int64_t key = key_on(1);
    on_node(0);
    tyd_client id = {0};
    tyd_sim_client *client = join_stage(&id);
    set_database(3, TYD_SIM_STORE_DOWN);
    advance_ms(60000);
    tyd_cluster_info info = fleet_info(0);
    cr_assert(info.is_suspended && strstr(info.database_fault.message, "down"));
    EXPECT(call(client, OP_SESSION_ECHO, TYD_NO_BODY), TYD_UNAVAILABLE);
    set_database(3, TYD_SIM_STORE_SOUND);
    advance_ms(20000);
    for (size_t i = 0; i < 3; i++)
        cr_assert(!fleet_info(i).is_suspended && !fleet_info(i).is_expelled);
    OK(call(client, OP_SESSION_ECHO, TYD_NO_BODY));
    EXPECT(ask_where(0, key), number_of(1));
}

Test(outages, the_last_node_is_not_drained) {
    troupe_start(1);
    EXPECT(tyd_cluster_drain(stage.runtime, NULL), TYD_REFUSED);
    EXPECT(ask_where(0, 0), number_of(0));
}

/* A stored view begins with its protocol's number. */
static void pose_as_another_release(struct leases *leases) {
    static char bytes[sizeof(struct view)];
    stored_view stored;
    OK(leases->ops->read(leases, &stored));
    memcpy(bytes, stored.bytes.data, stored.bytes.size);
    bytes[0]++;
    view_change change = {.expected = stored.version,
                          .version = stored.version + 1,
                          .bytes = tyd_bytes_of(bytes, stored.bytes.size)};
    OK(leases->ops->change(leases, &change));
}

Test(outages, a_node_of_an_incompatible_release_is_refused_until_the_others_have_gone) {
    troupe_start(1);
    pose_as_another_release(stage.runtime->shared.cluster->leases);
    tyd_error error;
    EXPECT(fleet_try_start(1, &error), TYD_UNSUPPORTED);
    cr_assert(strstr(error.message, "run release " TYD_VERSION ", which"), "%s", error.message);
    OK(tyd_sim_pause(fleet.nodes[0], TYD_SEC(60)));
    advance_ms(10000);
    fleet_start(1);
    EXPECT(ask_where(1, 0), number_of(1));
}

Test(outages, builds_that_number_their_types_differently_work_side_by_side) {
    troupe_start(1);
    fleet.modules[0] = &troupe_module;
    fleet.modules[1] = &puppets;
    fleet_start(1);
    fleet_settle();
    int64_t key = key_on(1);
    EXPECT(ask_where(0, key), number_of(1));
    tyd_client id = {0};
    tyd_sim_client *client = join_stage(&id);
    tyd_actor near = puppet_on(0), far = puppet_on(1), avatar = {0};
    AS(far) {
        OK(tyd_spawn(ctx, &(tyd_spawn_def){"avatar", .place = TYD_BESIDE, .beside = near},
                     &avatar));
        OK(tyd_client_bind(ctx, id, "avatar", avatar));
    }
    OK(call(client, OP_AVATAR_ECHO, NUMBER(1)));
    EXPECT(last_entry()->actor.bits, avatar.bits);
}

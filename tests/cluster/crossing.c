/* What crosses between cores crosses between nodes. */
#include <stdlib.h>

#include "troupe.h"

static tyd_actor near, far;

static void open_two(void) {
    troupe_open();
    troupe_start(2);
    far = puppet_on(1);
    near = puppet_on(0);
}

TestSuite(crossing, .init = open_two, .fini = troupe_close);

Test(crossing, sends_come_once_and_in_order_through_loss_and_delay) {
    enum { BURSTS = 100, BURST = 20 };
    tyd_sim_set_network(fleet.cluster, 0.3, TYD_MS(30));
    for (int64_t sent = 0; sent < BURSTS * BURST; advance_ms(100)) {
        AS(near) for (int i = 0; i < BURST; i++) OK(tyd_send(ctx, far, OP_NOTE, NUMBER(sent++)));
    }
    FLEET_AWAIT(stage.entries >= BURSTS * BURST);
    advance_ms(5000);
    EXPECT(stage.entries, BURSTS * BURST);
    for (size_t i = 0; i < stage.entries; i++) {
        EXPECT(stage.journal[i].value, i);
        EXPECT(stage.journal[i].msg.sender.bits, near.bits);
    }
}

static tyd_status call_with_the_largest_body(tyd_ctx *ctx) {
    uint32_t *body = malloc(TYD_BODY_MAX);
    for (uint32_t i = 0; i < TYD_BODY_MAX / sizeof *body; i++) body[i] = i;
    tyd_bytes reply;
    OK(tyd_call(ctx, far, OP_ECHO, tyd_bytes_of(body, TYD_BODY_MAX), &reply));
    bool is_whole = reply.size == TYD_BODY_MAX && memcmp(reply.data, body, reply.size) == 0;
    free(body);
    return say(ctx, is_whole);
}

Test(crossing, the_largest_body_comes_back_whole) {
    RUN(near, call_with_the_largest_body);
    FLEET_AWAIT(stage.entries == 2);
    EXPECT(last_entry()->value, true);
}

Test(crossing, an_ask_ends_once_in_each_way) {
    AS(near) OK(tyd_ask(ctx, &(tyd_ask_def){far, OP_ECHO, OP_NOTE, NUMBER(7), .tag = 9}));
    expect_last(OP_NOTE, TYD_OK);
    cr_assert(last_entry()->value == 7 && last_entry()->msg.tag == 9);
    AS(near) OK(tyd_ask(ctx, &(tyd_ask_def){far, OP_FAIL, OP_NOTE, .body = NUMBER(TYD_REFUSED)}));
    expect_last(OP_NOTE, TYD_REFUSED);
    AS(near) OK(tyd_ask(ctx, &(tyd_ask_def){far, 1999, .reply_opcode = OP_NOTE}));
    expect_last(OP_NOTE, TYD_UNKNOWN_OPCODE);
    AS(near) OK(tyd_ask(ctx, &(tyd_ask_def){far, OP_KEEP, OP_NOTE, .timeout = TYD_SEC(1)}));
    advance_ms(1000);
    expect_last(OP_NOTE, TYD_TIMEOUT);
    AS(near) OK(tyd_ask(ctx, &(tyd_ask_def){far, OP_KEEP, OP_NOTE, .timeout = TYD_FOREVER}));
    AS(near) OK(tyd_stop(ctx, far));
    expect_last(OP_NOTE, TYD_STOPPED);
    AS(near) OK(tyd_send(ctx, far, OP_NOTE, TYD_NO_BODY));
    expect_last(NOTICE, TYD_NOT_FOUND);
    advance_ms(20000);
    EXPECT(stage.entries, 10);
    EXPECT(fleet_sum("requests"), 0);
}

Test(crossing, a_watch_tells_of_a_failure_and_of_a_crash_unless_it_is_cancelled) {
    tyd_actor second = puppet_on(1), third = puppet_on(1);
    on_node(0);
    tyd_watch watch = {0};
    AS(near) {
        OK(tyd_watch_start(ctx, far, OP_NOTE, NULL));
        OK(tyd_watch_start(ctx, second, OP_NOTE, NULL));
        OK(tyd_watch_start(ctx, third, OP_NOTE, &watch));
    }
    AS(near) OK(tyd_watch_cancel(ctx, watch));
    post(far, OP_DIE, TYD_REFUSED);
    advance_ms(0);
    expect_last(OP_NOTE, TYD_REFUSED);
    fleet_crash(1);
    advance_ms(10000);
    EXPECT(stage.entries, 2);
    expect_last(OP_NOTE, TYD_STOPPED);
    EXPECT(last_entry()->msg.sender.bits, second.bits);
}

Test(crossing, the_watches_of_a_dead_node_are_forgotten) {
    AS(near) OK(tyd_watch_start(ctx, far, OP_NOTE, NULL));
    EXPECT(fleet_metric(1, "requests"), 1);
    fleet_crash(0);
    FLEET_AWAIT(fleet_metric(1, "requests") == 0);
}

Test(crossing, an_event_reaches_each_subscriber_and_crosses_only_for_one) {
    const tyd_topic topic = {1500, 4};
    AS(near) OK(tyd_publish(ctx, topic, NUMBER(1)));
    EXPECT(metric("far_sent"), 0);
    on_node(1);
    AS(far) OK(tyd_subscribe(ctx, topic, OP_NOTE));
    fleet_start(2);
    tyd_actor late = puppet_on(2);
    AS(late) {
        cr_assert(tyd_event_is_heard(ctx, topic.event));
        OK(tyd_send(ctx, far, OP_NOTE, NUMBER(2)));
        OK(tyd_publish(ctx, topic, NUMBER(3)));
        OK(tyd_publish(ctx, tyd_topic_of(topic.event, 5), NUMBER(-1)));
        OK(tyd_send(ctx, far, OP_NOTE, NUMBER(4)));
    }
    EXPECT(stage.entries, 3);
    for (int i = 0; i < 3; i++) EXPECT(stage.journal[i].value, 2 + i);
}

static tyd_status spawn_named(size_t index, tyd_actor *actor) {
    tyd_actor parent = puppet_on(index);
    tyd_status status = TYD_OK;
    AS(parent) status = tyd_spawn(ctx, &(tyd_spawn_def){"puppet", .name = "king"}, actor);
    return status;
}

static uint64_t king_at(size_t index) {
    return tyd_runtime_find(fleet_runtime(index), "king").bits;
}

Test(crossing, a_name_is_known_and_taken_on_every_node_until_its_node_dies) {
    tyd_actor king = {0};
    OK(spawn_named(1, &king));
    fleet_start(2);
    cr_assert(king_at(0) == king.bits && king_at(2) == king.bits);
    EXPECT(spawn_named(0, NULL), TYD_EXISTS);
    fleet_crash(1);
    FLEET_AWAIT(!king_at(0) && !king_at(2));
    OK(spawn_named(0, NULL));
}

Test(crossing, of_two_actors_that_take_a_name_at_once_one_stops) {
    tyd_actor kings[2];
    tyd_sim_cut(fleet.nodes[0], fleet.nodes[1], true);
    tyd_sim_cut(fleet.nodes[1], fleet.nodes[0], true);
    OK(spawn_named(0, &kings[0]));
    OK(spawn_named(1, &kings[1]));
    uint64_t actors = fleet_sum("actors");
    tyd_sim_cut(fleet.nodes[0], fleet.nodes[1], false);
    tyd_sim_cut(fleet.nodes[1], fleet.nodes[0], false);
    advance_ms(2000);
    EXPECT(fleet_sum("actors"), actors - 1);
    EXPECT(king_at(0), king_at(1));
    post((tyd_actor){king_at(0)}, OP_NOTE, 1);
    advance_ms(0);
    EXPECT(stage.entries, 1);
}

Test(crossing, a_spawn_beside_another_nodes_actor_has_its_id_and_name_at_once) {
    for (uint32_t i = 0; i < 3 * fleet.limits.far_spawns; i++) {
        tyd_actor child = {0};
        AS(near) {
            tyd_spawn_def def = {"puppet", i ? NULL : "king", .place = TYD_BESIDE, .beside = far};
            OK(tyd_spawn(ctx, &def, &child));
            cr_assert(i > 0 || tyd_find(ctx, "king").bits == child.bits);
            OK(tyd_send(ctx, child, OP_NOTE, NUMBER(i)));
        }
        EXPECT(last_entry()->actor.bits, child.bits);
        cr_assert(tyd_actor_node(child) == number_of(1) &&
                  tyd_actor_core(child) == tyd_actor_core(far));
    }
}

Test(crossing, spawns_by_load_go_where_there_is_least_and_a_burst_is_spread) {
    AS(near)
    for (int i = 0; i < 9000; i++) OK(tyd_spawn(ctx, &(tyd_spawn_def){.type = "puppet"}, NULL));
    fleet_start(2);
    advance_ms(2000);
    uint32_t placed[4] = {0};
    AS(near) for (uint64_t key = 0; key < 8; key++) {
        tyd_actor zone = {0};
        OK(tyd_spawn(ctx,
                     &(tyd_spawn_def){"puppet", .place = TYD_BY_KEY, .key = key, .by_load = true},
                     &zone));
        placed[tyd_actor_node(zone)]++;
    }
    cr_assert(placed[number_of(1)] == 4 && placed[number_of(2)] == 4);
}

Test(crossing, an_id_of_an_earlier_run_reaches_nobody) {
    OK(fleet_stop(1));
    fleet_start(1);
    for (int i = 0; i < 10; i++) puppet_on(1);
    on_node(0);
    AS(near) EXPECT(tyd_send(ctx, far, OP_NOTE, TYD_NO_BODY), TYD_NOT_FOUND);
    EXPECT(stage.entries, 0);
}

static uint32_t node_of_director(size_t from) {
    on_node(from);
    post(stage.director, OP_NOTE, 0);
    size_t before = stage.entries;
    FLEET_AWAIT(stage.entries > before);
    return tyd_actor_node(last_entry()->actor);
}

Test(crossing, a_service_is_one_in_the_cluster_and_starts_elsewhere_after_a_crash) {
    EXPECT(node_of_director(0), number_of(0));
    EXPECT(node_of_director(1), number_of(0));
    cr_assert_neq(tyd_actor_node(puppet_on(0)), tyd_actor_node(puppet_on(1)), "each has an usher");
    tyd_actor held = stage.director;
    fleet_crash(0);
    advance_ms(10000);
    EXPECT(node_of_director(1), number_of(1));
    EXPECT(stage.director.bits, held.bits);
}

/* A client's view of a unit on another node, while both move. */
#include <tickyard/game.h>

#include "bots/mirror.h"
#include "support/leaks.h"
#include "troupe.h"

enum { NODES = 4, ROOM = 8, TICK_MS = 20 };

static struct {
    tyd_sim_client *client;
    tyd_client id;
    uint64_t frames; /* that it has had, for a resume */
    mirror mirror;
    mirrored units[ROOM];
} player;

static tyd_actor zones[NODES], statues[NODES], hero;

/* The client is on the first node, and the hero is on the second, in no zone. */
static void open_lands(void) {
    troupe_open();
    fleet.modules[2] = tyd_game_module();
    troupe_start(NODES);
    for (size_t i = 0; i < NODES; i++) {
        AS(puppet_on(i)) {
            OK(tyd_zone_spawn(ctx, &(tyd_zone_def){.place = TYD_ON_CORE}, &zones[i]));
            OK(tyd_unit_spawn(ctx, &(tyd_unit_def){.zone = zones[i], .hp = 100}, &statues[i]));
        }
    }
    on_node(0);
    player.mirror = (mirror){.units = player.units, .room = ROOM};
    player.client = connect_client();
    OK(call(player.client, OP_HELLO, tyd_bytes_of("\0\3", 2)));
    OK(call(player.client, OP_SESSION_ECHO, TYD_NO_BODY));
    player.id = last_entry()->msg.client;
    player.frames = 1;
    AS(puppet_on(1)) {
        OK(tyd_unit_spawn(ctx, &(tyd_unit_def){.name = "hero", .sight = 9}, &hero));
        OK(tyd_unit_bind(ctx, hero, player.id));
    }
}

static void close_lands(void) {
    for (size_t i = 0; i < NODES; i++) {
        if (fleet.nodes[i]) fleet_stop(i);
    }
    troupe_close();
}

TestSuite(views, .init = open_lands, .fini = close_lands);

static void answer(void) {
    tyd_sim_send(player.client,
                 (tyd_frame){TYD_OP_VIEW_ANSWER, .body = TYD_BODY(player.mirror.answer)});
}

static bool is_named_by(size_t node, tyd_bytes address) {
    if (!fleet.nodes[node] || !address.data) return false;
    tyd_cluster_info info = fleet_info(node);
    return memcmp(info.name, address.data, strlen(info.name)) == 0;
}

/* As the client libraries do. */
static void follow_move(tyd_bytes goodbye) {
    tyd_reader body = tyd_reader_of(goodbye);
    EXPECT(tyd_read_u16(&body), TYD_PARTED_MOVED);
    tyd_read_u16(&body);
    uint8_t room[RESUME_SIZE];
    tyd_writer resume = tyd_writer_of(room, sizeof room);
    tyd_write_bytes(&resume, tyd_read_bytes(&body, TOKEN_SIZE));
    tyd_write_u32(&resume, 1);
    tyd_write_u64(&resume, player.frames);
    tyd_bytes address = tyd_read_bytes(&body, tyd_read_u16(&body));
    size_t next = 0;
    while (!is_named_by(next, address)) CHECK(++next < NODES);
    on_node(next);
    player.client = connect_client();
    OK(call(player.client, OP_RESUME, tyd_written(&resume)));
    if (player.frames > 1) answer();
}

static void watch_for_ms(int64_t ms) {
    for (; ms > 0; ms -= TICK_MS) {
        fleet_advance(TYD_MS(TICK_MS));
        for (tyd_frame frame; tyd_sim_receive(player.client, &frame) == TYD_OK;) {
            if (frame.opcode == OP_GOODBYE) follow_move(frame.body);
            if (frame.opcode != TYD_OP_VIEW) continue;
            player.frames++;
            CHECK(mirror_take(&player.mirror, frame.body));
            if (player.mirror.must_answer) answer();
        }
    }
}

static void pass_to(size_t node) {
    AS(puppet_on(NODES - 1))
    OK(tyd_unit_pass(ctx, tyd_find(ctx, "hero"), zones[node], (tyd_point){1, 1}, TYD_NO_BODY));
}

static void strike_statue(size_t node) {
    AS(puppet_on(node)) OK(tyd_unit_damage(ctx, statues[node], &(tyd_damage){.amount = 1}));
}

static void drain(size_t node) {
    OK(tyd_cluster_drain(fleet_runtime(node), NULL));
    watch_for_ms(3000);
    on_node(NODES - 1);
    OK(fleet_stop(node));
}

/* It is there, and keeps up for longer than a view lasts with no answers. */
static void expect_view_of(size_t node) {
    watch_for_ms(3000);
    EXPECT(player.mirror.zone, zones[node].bits);
    for (int blow = 0; blow < 3; blow++) {
        const mirrored *statue = mirror_by_id(&player.mirror, statues[node].bits);
        cr_assert_not_null(statue);
        int64_t hp = statue->hp;
        strike_statue(node);
        watch_for_ms(800);
        EXPECT(statue->hp, hp - 1);
    }
}

Test(views, it_outlasts_the_nodes_that_its_client_and_its_unit_have_left) {
    pass_to(1);
    expect_view_of(1);
    pass_to(2);
    drain(0);
    expect_view_of(2);
    drain(1);
    expect_view_of(2);
}

Test(views, it_begins_though_its_client_has_moved_while_its_unit_was_in_no_zone) {
    drain(0);
    pass_to(1);
    expect_view_of(1);
}

Test(views, it_catches_up_after_a_long_partition) {
    pass_to(1);
    expect_view_of(1);
    tyd_sim_cut(fleet.nodes[0], fleet.nodes[1], true);
    tyd_sim_cut(fleet.nodes[1], fleet.nodes[0], true);
    strike_statue(1);
    watch_for_ms(70000);
    tyd_sim_cut(fleet.nodes[0], fleet.nodes[1], false);
    tyd_sim_cut(fleet.nodes[1], fleet.nodes[0], false);
    watch_for_ms(10000);
    strike_statue(1);
    expect_view_of(1);
}

Test(views, it_outlasts_the_death_of_a_node_just_after_its_unit_has_left) {
    pass_to(1);
    expect_view_of(1);
    pass_to(2);
    FLEET_AWAIT(tyd_actor_node(tyd_runtime_find(fleet_runtime(2), "hero")) == number_of(2));
    fleet_advance(TYD_MS(5));
    fleet_crash(1);
    forgive_leaks();
    watch_for_ms(10000);
    expect_view_of(2);
}

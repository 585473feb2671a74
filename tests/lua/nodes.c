/* Clients of modules/purse.lua, on several cores and nodes. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "cluster/fleet.h"
#include "lab.tyd.h"
#include "smith.h"
#include "support/seed_log.h"

enum { OP_GREET = 6070, PURSES = 6, GOLD = 100 };

static void open_nodes(uint64_t seed, size_t count) {
    fleet_open(seed, &smith, NULL);
    fleet.path = MODULES "purse.lua";
    for (size_t i = 0; i < count; i++) fleet_start(i);
    fleet_settle();
}

static void send_message(tyd_sim_client *client, uint16_t opcode, uint32_t request,
                         const ProtobufCMessage *message) {
    uint8_t body[128];
    size_t size = message ? protobuf_c_message_pack(message, body) : 0;
    tyd_sim_send(client, (tyd_frame){opcode, 0, request, {body, size}});
}

static tyd_frame receive(tyd_sim_client *client) {
    tyd_frame frame;
    FLEET_AWAIT(tyd_sim_receive(client, &frame) == TYD_OK);
    return frame;
}

static tyd_frame receive_reply(tyd_sim_client *client) {
    tyd_frame frame;
    while ((frame = receive(client)).request == 0) continue;
    return frame;
}

static tyd_sim_client *log_in(size_t node, char name) {
    tyd_sim_client *client;
    CHECK(tyd_sim_connect(fleet.nodes[node], &client) == TYD_OK);
    Kinds hello = KINDS__INIT;
    hello.text = (char[]){name, 0};
    hello.u64 = UINT64_MAX - 1;
    send_message(client, LAB_ECHO_OPCODE, 1, &hello.base);
    tyd_frame reply = receive_reply(client);
    Kinds *echoed = kinds__unpack(NULL, reply.body.size, reply.body.data);
    CHECK(reply.status == TYD_OK && echoed->u64 == hello.u64);
    kinds__free_unpacked(echoed, NULL);
    return client;
}

static void hear(tyd_sim_client *client, char text[64]) {
    tyd_frame push = receive(client);
    News *news = news__unpack(NULL, push.body.size, push.body.data);
    CHECK(push.opcode == NEWS_OPCODE && news);
    snprintf(text, 64, "%s", news->text);
    news__free_unpacked(news, NULL);
}

Test(nodes, a_client_logs_in_is_checked_and_is_seen_to_leave_from_another_node) {
    open_nodes(1, 2);
    tyd_sim_client *ann = log_in(0, 'a'), *bob = log_in(1, 'b'), *stranger;
    CHECK(tyd_sim_connect(fleet.nodes[0], &stranger) == TYD_OK);
    send_message(stranger, LAB_COUNT_OPCODE, 1, NULL);
    cr_assert(receive(stranger).status == TYD_NOT_LOGGED_IN);
    tyd_sim_send(stranger, (tyd_frame){LAB_ECHO_OPCODE, 0, 1, tyd_text("\x72\x01\xff")});
    cr_assert(receive(stranger).status == TYD_INVALID);
    send_message(ann, LAB_RECEIVE_OPCODE, 1, NULL);
    cr_assert(receive(ann).status == TYD_UNKNOWN_OPCODE);

    fleet_advance(TYD_MS(100));
    tyd_sim_send(bob, (tyd_frame){OP_GREET, .body = tyd_text("bye")});
    char text[64];
    hear(ann, text);
    cr_assert_str_eq(text, "b kicked");
    fleet_close();
}

static void pay_at_random(tyd_sim_client **clients, int count) {
    for (int i = 0; i < count; i++) {
        Payment payment = PAYMENT__INIT;
        payment.to = (char[]){(char)('a' + fleet_draw(PURSES)), 0};
        payment.gold = 1 + fleet_draw(60);
        payment.is_sent = fleet_draw(2);
        send_message(clients[fleet_draw(PURSES)], LAB_PAY_OPCODE, 0, &payment.base);
        fleet_advance(TYD_US(fleet_draw(600)));
    }
}

/* It has hashes, random numbers, and collections of garbage. */
static uint64_t play(uint64_t seed, char text[64]) {
    open_nodes(seed, 1);
    tyd_sim_client *clients[PURSES];
    for (int i = 0; i < PURSES; i++) clients[i] = log_in(0, (char)('a' + i));
    pay_at_random(clients, 3000);
    tyd_sim_send(clients[0], (tyd_frame){OP_GREET, .body = TYD_NO_BODY});
    hear(clients[0], text);
    CHECK(fleet_sum("lua_collections") > 0);
    uint64_t trace = tyd_sim_trace(fleet.nodes[0]);
    fleet_close();
    return trace;
}

Test(nodes, a_seed_gives_the_same_run, .init = keep_log, .fini = restore_log) {
    char first[64], again[64], other[64];
    cr_assert(play(1, first) == play(1, again));
    cr_assert_str_eq(first, again);
    play(2, other);
    cr_assert_str_neq(first, other);
}

static void expect_total(uint64_t seed) {
    int64_t total = 0, moved = 0;
    for (int i = 0; i < PURSES; i++) {
        tyd_sim_client *client = log_in(0, (char)('a' + i));
        send_message(client, LAB_COUNT_OPCODE, 1, NULL);
        tyd_frame reply = receive_reply(client);
        Payment *purse = payment__unpack(NULL, reply.body.size, reply.body.data);
        CHECK(reply.status == TYD_OK && purse->gold >= 0);
        total += purse->gold;
        moved += purse->gold != GOLD;
        payment__free_unpacked(purse, NULL);
    }
    cr_assert(total == PURSES * GOLD && moved > 0, "seed %lu has %ld", seed, total);
}

Test(nodes, no_gold_is_made_or_lost_through_errors_reloads_and_a_crash, .init = keep_log,
     .fini = restore_log) {
    const char *asked = getenv("TICKYARD_SEEDS");
    for (uint64_t seed = 1; seed <= (asked ? strtoull(asked, NULL, 10) : 4); seed++) {
        begin_log(seed);
        open_nodes(seed, 3);
        tyd_sim_client *clients[PURSES];
        for (int i = 0; i < PURSES; i++) clients[i] = log_in((size_t)i % 3, (char)('a' + i));
        pay_at_random(clients, 100);
        CHECK(tyd_runtime_reload(fleet_runtime(fleet_draw(3)), &(tyd_reload_def){.name = "purse"},
                                 1, NULL, NULL) == TYD_OK);
        pay_at_random(clients, 100);
        fleet_crash(1 + fleet_draw(2));
        fleet_advance(TYD_SEC(120));
        expect_total(seed);
        fleet_close();
    }
}

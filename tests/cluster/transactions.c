/* Transactions and mail whose actors are on two nodes. */
#include <stdlib.h>

#include "troupe.h"

static int64_t near_key, far_key;

static void open_three(void) {
    troupe_open();
    fleet.limits.hold_timeout = TYD_SEC(60);
    fleet.limits.link_bytes = 1 << 16;
}

static void start_three(void) {
    troupe_start(3);
    near_key = key_on(0);
    far_key = key_on(1);
}

TestSuite(transactions, .init = open_three, .fini = troupe_close);

static void cut_network(bool is_cut) {
    for (size_t i = 0; i < 3; i++) OK(tyd_sim_cut(fleet.nodes[i], NULL, is_cut));
}

static tyd_status have_far_act(tyd_ctx *ctx, script *function) {
    return tyd_call_to(ctx, "locker", TYD_BODY(far_key), OP_ACT, TYD_BODY(function), NULL);
}

static tyd_status send_50_mib(tyd_ctx *ctx) {
    static int64_t body[1 << 17];
    for (int i = 0; i < 50; i++)
        OK(tyd_send_to(ctx, "locker", NUMBER(-1), OP_RING, TYD_BODY(body)));
    return TYD_OK;
}

static tyd_status ask_for_too_much(tyd_ctx *ctx) {
    return say(ctx, have_far_act(ctx, send_50_mib));
}

Test(transactions, a_call_with_more_changes_than_can_cross_is_refused) {
    start_three();
    act(near_key, ask_for_too_much);
    advance_ms(1000);
    EXPECT(stage.entries, 1);
    EXPECT(last_entry()->value, TYD_LIMIT);
    cr_assert(!fleet_info(0).is_expelled);
}

static tyd_status set_bell(tyd_ctx *ctx) {
    TYD_TRY(tyd_durable_start(
        ctx, &(tyd_durable_def){"bell", "ring", .after = TYD_SEC(20), .body = NUMBER(7)}));
    return tyd_reply(ctx, stage.lent, TYD_NO_BODY);
}

static tyd_status set_bell_and_lose_the_decision(tyd_ctx *ctx) {
    OK(have_far_act(ctx, set_bell));
    cut_network(true);
    return TYD_OK;
}

Test(transactions, a_timer_fires_on_time_though_its_actor_has_had_no_decision) {
    start_three();
    act(near_key, set_bell_and_lose_the_decision);
    advance_ms(20100);
    EXPECT(fleet_metric(1, "far_members_lost"), 1);
    EXPECT(stage.entries, 1);
    EXPECT(last_entry()->value, 7);
}

static tyd_status only_answer(tyd_ctx *ctx) {
    return tyd_reply(ctx, stage.lent, TYD_NO_BODY);
}

static tyd_status read_twice_slowly(tyd_ctx *ctx, void *argument) {
    say(ctx, 1);
    TYD_TRY(have_far_act(ctx, only_answer));
    if (stage.entries == 1) OK(tyd_sleep(ctx, TYD_SEC(10)));
    return have_far_act(ctx, only_answer);
}

static tyd_status audit(tyd_ctx *ctx) {
    return say(ctx, tyd_transact(ctx, &(tyd_transaction_def){.fn = read_twice_slowly}));
}

Test(transactions, one_that_only_reads_runs_again_if_a_member_has_given_up) {
    start_three();
    RUN(puppet_on(0), audit);
    OK(fleet_stop(2));
    advance_ms(20000);
    EXPECT(fleet_metric(1, "far_members_lost"), 1);
    EXPECT(stage.entries, 3);
    EXPECT(last_entry()->value, TYD_OK);
}

static int64_t letters_sent;
static tyd_status last_send;

static tyd_status send_letter(tyd_ctx *ctx) {
    int64_t body[1 << 12] = {letters_sent};
    last_send = tyd_send_to(ctx, "locker", TYD_BODY(far_key), OP_RING, TYD_BODY(body));
    letters_sent += last_send == TYD_OK;
    return TYD_OK;
}

Test(transactions, mail_for_a_node_out_of_reach_is_bounded_and_keeps_its_order) {
    fleet.limits.mail_bytes = 1 << 20;
    start_three();
    cut_network(true);
    for (; last_send == TYD_OK; advance_ms(200)) {
        act(near_key, send_letter);
        CHECK(letters_sent < 50);
    }
    EXPECT(last_send, TYD_FULL);
    cut_network(false);
    for (int i = 0; i < 20; i++, advance_ms(200)) act(near_key, send_letter);
    OK(last_send);
    EXPECT(stage.entries, letters_sent);
    for (size_t i = 0; i < stage.entries; i++) EXPECT(stage.journal[i].value, i);
}

static tyd_status doze(tyd_ctx *ctx) {
    return tyd_sleep(ctx, TYD_MS(100));
}

static tyd_actor slow_puppet;

static tyd_status ask_slow_puppet(tyd_ctx *ctx) {
    return tyd_ask(ctx, &(tyd_ask_def){slow_puppet, OP_DOZE, OP_RING, .body = NUMBER(200)});
}

Test(transactions, a_move_waits_for_a_request_that_is_made_after_it_has_begun) {
    start_three();
    slow_puppet = puppet_on(0);
    act(far_key, doze);
    act(far_key, ask_slow_puppet);
    OK(tyd_cluster_drain(fleet_runtime(1), NULL));
    expect_last(SAID, TYD_OK);
    EXPECT(last_entry()->value, 200);
}

/* The event bus. */
#include "stage.h"

TestSuite(events, .fini = close_stage);

static const tyd_topic news = {1000, 7};
static const int64_t large[12] = {42};

static tyd_actor subscriber_on(uint32_t core) {
    tyd_actor actor = PUPPET(core);
    AS(actor) OK(tyd_subscribe(ctx, news, OP_NOTE));
    return actor;
}

static void expect_one_copy(tyd_ctx *ctx, const entry *last) {
    static const void *first;
    if (!first) first = stage.body;
    EXPECT(stage.body == first && (uintptr_t)first % 16 == 0, true);
}

Test(events, each_subscriber_gets_one_shared_copy_for_one_crossing_a_core) {
    OPEN_STAGE(.cores = 4);
    for (int i = 0; i < 30; i++) subscriber_on(i % 3);
    AS(PUPPET(1)) {
        OK(tyd_subscribe(ctx, tyd_topic_of(1000, 8), OP_NOTE));
        OK(tyd_subscribe(ctx, tyd_topic_of(1001, 7), OP_NOTE));
    }
    uint64_t crossings = metric("crossings");
    stage.hook = expect_one_copy;
    AS(stage.director) OK(tyd_publish(ctx, news, TYD_BODY(large)));
    EXPECT(metric("crossings") - crossings, 2);
    EXPECT(stage.entries, 30);
    for (const entry *each = stage.journal; each < stage.journal + 30; each++) {
        cr_assert(each->value == 42 && each->msg.body.size == sizeof large && each->msg.tag == 7);
        EXPECT(each->msg.sender.bits, stage.director.bits);
    }
}

Test(events, they_keep_their_order_with_the_publishers_other_messages) {
    OPEN_STAGE(.cores = 2);
    tyd_actor actor = subscriber_on(1);
    AS(stage.director) {
        OK(tyd_publish(ctx, news, NUMBER(1)));
        OK(tyd_send(ctx, actor, OP_NOTE, NUMBER(2)));
        OK(tyd_publish(ctx, news, NUMBER(3)));
    }
    EXPECT_JOURNAL({0, OP_NOTE, 1}, {0, OP_NOTE, 2}, {0, OP_NOTE, 3});
}

static tyd_actor leaver;

static void leave_during_publish(tyd_ctx *ctx, const entry *last) {
    if (last->opcode != OP_NOTE) return;
    OK(tyd_unsubscribe(ctx, news));
    EXPECT(tyd_unsubscribe(ctx, news), TYD_NOT_FOUND);
    tyd_stop(ctx, leaver);
}

Test(events, subscribers_that_stop_or_leave_during_a_publish_cost_the_others_nothing) {
    OPEN_STAGE();
    subscriber_on(0);
    leaver = subscriber_on(0);
    subscriber_on(0);
    stage.hook = leave_during_publish;
    for (int i = 0; i < 2; i++) AS(stage.director) OK(tyd_publish(ctx, news, TYD_BODY(large)));
    EXPECT_JOURNAL({0, OP_NOTE, 42}, {0, OP_NOTE, 42}, {0, NOTICE, 1});
    EXPECT(metric("subscriptions"), 0);
}

static void publish_from(int64_t first, int64_t count) {
    AS(stage.director) {
        for (int64_t i = first; i < first + count; i++) OK(tyd_publish(ctx, news, NUMBER(i)));
    }
}

static void doze(tyd_actor actor) {
    post(actor, OP_DOZE, 10);
    advance_ms(0);
}

Test(events, a_full_mailbox_or_crossing_loses_none_and_keeps_its_room_for_others) {
    ON_EACH_CORE {
        OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.mailbox = 2, .crossing = 4});
        tyd_actor slow = subscriber_on(core);
        doze(slow);
        publish_from(1, 3000);
        AS(stage.director) OK(tyd_send(ctx, slow, OP_NOTE, NUMBER(3001)));
        advance_ms(10);
        EXPECT(stage.entries, 3002);
        for (int64_t i = 1; i <= 3001; i++) EXPECT(stage.journal[i].value, i);
        EXPECT(metric("event_bytes"), 0);
    }
}

Test(events, many_subscribers_pay_once_for_the_body_that_they_share) {
    OPEN_STAGE(.limits = &(tyd_limits){.event_bytes = 100000});
    for (int i = 0; i < 100; i++) subscriber_on(0);
    static const char body[50000];
    AS(stage.director) OK(tyd_publish(ctx, news, TYD_BODY(body)));
    EXPECT(stage.entries, 100);
    EXPECT(metric("limit_event_bytes") + metric("event_bytes"), 0);
}

Test(events, past_the_bound_a_slow_subscriber_is_told_of_the_gap_and_others_miss_nothing) {
    OPEN_STAGE(.limits = &(tyd_limits){.event_bytes = 1024});
    tyd_actor slow = subscriber_on(0);
    subscriber_on(0);
    doze(slow);
    for (int64_t i = 1; i <= 20; i++) publish_from(i, 1);
    EXPECT(stage.entries, 20 + 12); /* and a notice for each that the slow one misses */
    stage.entries = 0;
    advance_ms(10);
    publish_from(21, 1);
    EXPECT(stage.journal[8].value, 8);
    cr_assert(stage.journal[9].opcode == MISSED && stage.journal[9].msg.tag == news.key);
    EXPECT(stage.journal[9].value, 12);
    cr_assert(stage.journal[10].actor.bits == slow.bits && stage.journal[10].value == 21);
}

Test(events, what_is_lost_between_two_cores_is_a_gap_too) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.crossing = 2, .event_bytes = 1024});
    subscriber_on(1);
    publish_from(1, 100);
    publish_from(101, 1);
    int64_t next = 1;
    for (const entry *each = stage.journal; each < stage.journal + stage.entries; each++) {
        if (each->opcode == OP_NOTE) EXPECT(each->value, next++);
        if (each->opcode == MISSED) next += each->value;
    }
    EXPECT(next, 102);
    cr_assert_gt(metric("limit_event_bytes"), 0);
}

Test(events, a_subscriber_that_cannot_hear_of_a_gap_fails) {
    OPEN_STAGE(.limits = &(tyd_limits){.event_bytes = 1024});
    AS(spawn_on(0, "roomy")) OK(tyd_subscribe(ctx, news, OP_NOTE));
    stage.notes_lives = true;
    publish_from(1, 20);
    const entry *last = &stage.journal[stage.entries - 1];
    cr_assert(last->opcode == STOPPED && last->value == TYD_FULL);
}

Test(events, bad_subscriptions_and_the_limit_are_refused) {
    OPEN_STAGE(.limits = &(tyd_limits){.subscriptions = 1});
    AS(stage.director) {
        OK(tyd_publish(ctx, news, TYD_BODY(large)));
        EXPECT(tyd_subscribe(ctx, news, 1999), TYD_UNKNOWN_OPCODE);
        OK(tyd_subscribe(ctx, news, OP_NOTE));
        OK(tyd_unsubscribe(ctx, news));
        EXPECT(tyd_event_is_heard(ctx, news.event), false);
        OK(tyd_subscribe(ctx, news, OP_NOTE));
        EXPECT(tyd_event_is_heard(ctx, news.event), true);
        EXPECT(tyd_subscribe(ctx, news, OP_ECHO), TYD_EXISTS);
        EXPECT(tyd_subscribe(ctx, tyd_topic_of(1000, 8), OP_NOTE), TYD_LIMIT);
    }
    EXPECT(stage.entries, 0);
    EXPECT(metric("limit_subscriptions"), 1);
}

Test(events, the_runtimes_own_cannot_be_forged) {
    open_stage((tyd_sim_def){0});
    AS(stage.director)
    EXPECT(tyd_publish(ctx, tyd_topic_of(TYD_CLIENT_LOGGED_IN, 0), TYD_NO_BODY), TYD_INVALID);
}

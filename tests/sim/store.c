/* The store's keys and values, in virtual time. */
#include <stdio.h>

#include "stage.h"

TestSuite(store, .fini = close_stage);

#define KEY(text) tyd_text(text)
#define WRITE(...)                                                                              \
    tyd_store_call(ctx, &(tyd_store_def){TYD_STORE_WRITE, .changes = TYD_CHANGES(__VA_ARGS__)}, \
                   NULL)
#define ASK(...) tyd_store_ask(ctx, &(tyd_store_def){__VA_ARGS__, .reply_opcode = OP_NOTE})
#define ASK_TO_PUT(name, ...) \
    ASK(TYD_STORE_WRITE, .changes = TYD_CHANGES({.key = KEY(name), KEY("v")}), __VA_ARGS__)

static bool is_text(tyd_bytes bytes, const char *text) {
    return bytes.size == strlen(text) &&
           (bytes.size == 0 || memcmp(bytes.data, text, bytes.size) == 0);
}

/* `value` is NULL for none. Returns the version. */
static uint64_t expect_value(tyd_ctx *ctx, const char *key, const char *value) {
    tyd_entry found;
    EXPECT(tyd_store_get(ctx, KEY(key), &found), value ? TYD_OK : TYD_NOT_FOUND);
    EXPECT(value ? is_text(found.value, value) : found.version == TYD_ABSENT, true);
    return found.version;
}

/* The script must reach its end, where it says 1. */
static void run_through(script *function) {
    OPEN_STAGE();
    RUN(stage.director, function);
    EXPECT_JOURNAL({0, SAID, 1});
    EXPECT(metric("store_requests") + metric("awaits"), 0);
}

static tyd_status put_get_delete(tyd_ctx *ctx) {
    OK(tyd_store_put(ctx, KEY("ab"), KEY("longer")));
    expect_value(ctx, "a", NULL);
    OK(tyd_store_put(ctx, KEY("a"), TYD_NO_BODY));
    uint64_t first = expect_value(ctx, "a", "");
    OK(tyd_store_delete(ctx, KEY("a")));
    OK(tyd_store_delete(ctx, KEY("a")));
    expect_value(ctx, "a", NULL);
    OK(tyd_store_put(ctx, KEY("a"), KEY("'; DROP TABLE entries; --")));
    EXPECT(expect_value(ctx, "a", "'; DROP TABLE entries; --") > first, true);
    OK(tyd_store_put(ctx, tyd_bytes_of("ab\0c", 4), KEY("other")));
    expect_value(ctx, "ab", "longer");
    return say(ctx, 1);
}

Test(store, keys_are_exact_bytes_and_a_version_is_never_used_again) {
    run_through(put_get_delete);
}

static tyd_status trade(tyd_ctx *ctx) {
    OK(WRITE({.key = KEY("ann"), KEY("sword"), TYD_ABSENT},
             {.key = KEY("bob"), KEY("gold"), TYD_ABSENT}));
    uint64_t seen = expect_value(ctx, "ann", "sword");
    EXPECT(WRITE({.key = KEY("ann"), KEY("twin"), TYD_ABSENT}), TYD_CONFLICT);
    OK(tyd_store_put(ctx, KEY("bob"), KEY("less")));
    EXPECT(WRITE({.key = KEY("ann"), KEY("gold"), seen}, {.key = KEY("bob"), KEY("sword"), seen}),
           TYD_CONFLICT);
    EXPECT(WRITE({.key = KEY("ann"), .kind = TYD_DELETE},
                 {.key = KEY("cat"), .if_version = seen, TYD_CHECK}),
           TYD_CONFLICT);
    EXPECT(expect_value(ctx, "ann", "sword"), seen);

    uint64_t newer = expect_value(ctx, "bob", "less");
    tyd_store_def swap = {
        TYD_STORE_WRITE,
        .changes = TYD_CHANGES({.key = KEY("ann"), .if_version = seen, TYD_DELETE},
                               {.key = KEY("bob"), KEY("sword"), newer},
                               {.key = KEY("cat"), .if_version = TYD_ABSENT, TYD_CHECK})};
    tyd_bytes result;
    tyd_entry written;
    OK(tyd_store_call(ctx, &swap, &result));
    EXPECT(tyd_store_next(&result, &written), true);
    tyd_entry none;
    cr_assert(!tyd_store_next(&(tyd_bytes){0}, &none) && none.version == TYD_ABSENT);
    EXPECT(expect_value(ctx, "bob", "sword"), written.version);
    expect_value(ctx, "ann", NULL);
    expect_value(ctx, "cat", NULL);
    return say(ctx, 1);
}

Test(store, a_batch_happens_wholly_or_not_at_all) {
    run_through(trade);
}

static tyd_status trade_with_oneself(tyd_ctx *ctx) {
    OK(tyd_store_put(ctx, KEY("ann"), KEY("one sword")));
    uint64_t seen = expect_value(ctx, "ann", "one sword");
    EXPECT(WRITE({.key = KEY("ann"), KEY("no sword"), seen}, {.key = KEY("anna"), KEY("fee")},
                 {.key = KEY("ann"), KEY("two swords"), seen}),
           TYD_INVALID);
    EXPECT(WRITE({.key = KEY("ann"), .kind = TYD_DELETE}, {.key = KEY("ann"), .kind = TYD_CHECK}),
           TYD_INVALID);
    expect_value(ctx, "ann", "one sword");
    expect_value(ctx, "anna", NULL);
    return say(ctx, 1);
}

Test(store, a_batch_that_names_a_key_twice_is_refused) {
    open_logged_stage((tyd_sim_def){0});
    RUN(stage.director, trade_with_oneself);
    EXPECT_JOURNAL({0, SAID, 1});
    expect_log("changes[0] and changes[2] have the same key");
}

static void expect_scan(tyd_ctx *ctx, tyd_store_def def, const char *keys) {
    char found[64] = "";
    tyd_bytes result;
    def.op = TYD_STORE_SCAN;
    OK(tyd_store_call(ctx, &def, &result));
    for (tyd_entry each; tyd_store_next(&result, &each);) {
        snprintf(found + strlen(found), sizeof found - strlen(found), "%.*s ", (int)each.key.size,
                 (const char *)each.key.data);
    }
    cr_assert_str_eq(found, keys);
}

static tyd_status scan(tyd_ctx *ctx) {
    OK(WRITE({.key = KEY("b\xff")}, {.key = KEY("c")}, {.key = KEY("b2")}, {.key = KEY("b")},
             {.key = KEY("a")}, {.key = KEY("b1")}));
    expect_scan(ctx, (tyd_store_def){0}, "a b b1 b2 b\xff c ");
    expect_scan(ctx, (tyd_store_def){.key = KEY("b")}, "b b1 b2 b\xff ");
    expect_scan(ctx, (tyd_store_def){.key = KEY("b"), .after = KEY("a"), .limit = 2}, "b b1 ");
    expect_scan(ctx, (tyd_store_def){.key = KEY("b"), .after = KEY("b1"), .limit = 1}, "b2 ");
    expect_scan(ctx, (tyd_store_def){.key = KEY("b"), .after = KEY("b\xff")}, "");
    expect_scan(ctx, (tyd_store_def){.key = KEY("%")}, "");
    return say(ctx, 1);
}

Test(store, a_scan_gives_a_prefix_in_order_a_page_at_a_time) {
    run_through(scan);
}

static char zeros[TYD_VALUE_MAX + 1];

static tyd_status use_the_largest(tyd_ctx *ctx) {
    tyd_bytes most = {zeros, TYD_VALUE_MAX};
    EXPECT(WRITE({.key = KEY("1"), most}, {.key = KEY("2"), most}, {.key = KEY("3"), most},
                 {.key = KEY("4"), most}),
           TYD_BAD_SIZE);
    OK(WRITE({.key = KEY("1"), most}, {.key = KEY("2"), most}, {.key = KEY("3"), most}));
    OK(WRITE({.key = KEY("4"), most}, {.key = KEY("5")}));
    expect_scan(ctx, (tyd_store_def){0}, "1 2 3 ");
    expect_scan(ctx, (tyd_store_def){.after = KEY("3")}, "4 5 ");
    OK(tyd_store_put(ctx, tyd_bytes_of(zeros, TYD_KEY_MAX), TYD_NO_BODY));
    return say(ctx, 1);
}

Test(store, a_scan_stops_short_of_16_mib_and_skips_nothing) {
    run_through(use_the_largest);
}

Test(store, a_bad_definition_is_refused_at_once) {
    OPEN_STAGE();
    static const tyd_change many[TYD_BATCH_MAX + 1];
    AS(stage.director) {
        EXPECT(ASK(TYD_STORE_GET), TYD_BAD_SIZE);
        EXPECT(ASK(.key = {zeros, TYD_KEY_MAX + 1}), TYD_BAD_SIZE);
        EXPECT(ASK(.key = {NULL, 1}), TYD_INVALID);
        EXPECT(ASK(.key = KEY("a"), .limit = 2), TYD_INVALID);
        EXPECT(ASK(.key = KEY("a"), .timeout = -1), TYD_INVALID);
        EXPECT(ASK(.key = KEY("a"), .changes = TYD_CHANGES({.key = KEY("a")})), TYD_INVALID);
        EXPECT(ASK((tyd_store_op)7, .key = KEY("a")), TYD_INVALID);
        EXPECT(ASK(TYD_STORE_SCAN, .limit = TYD_BATCH_MAX + 1), TYD_BAD_SIZE);
        EXPECT(ASK(TYD_STORE_WRITE), TYD_INVALID);
        EXPECT(ASK(TYD_STORE_WRITE, .changes = TYD_LIST(many)), TYD_BAD_SIZE);
        EXPECT(WRITE({.key = KEY("a"), {zeros, sizeof zeros}}), TYD_BAD_SIZE);
        EXPECT(WRITE({.key = KEY("a"), KEY("v"), .kind = TYD_DELETE}), TYD_INVALID);
        EXPECT(WRITE({.key = KEY("a")}), TYD_CANNOT_AWAIT);
        EXPECT(tyd_store_ask(ctx, NULL), TYD_INVALID);
        EXPECT(tyd_store_ask(ctx, &(tyd_store_def){.key = KEY("a")}), TYD_UNKNOWN_OPCODE);
    }
    EXPECT(stage.entries + metric("store_requests_done") + metric("requests"), 0);
}

static void expect_outcome(size_t index, int64_t ms, uint64_t tag, tyd_status status) {
    EXPECT(stage.entries > index, true);
    EXPECT(stage.journal[index].at, TYD_MS(ms));
    EXPECT(stage.journal[index].msg.tag, tag);
    EXPECT(stage.journal[index].msg.status, status);
}

Test(store, requests_by_message_keep_their_order_and_share_a_commit) {
    OPEN_STAGE(.limits = &(tyd_limits){.store_requests = 3});
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(10));
    AS(stage.director) {
        OK(ASK(.key = KEY("a"), .tag = 1));
        OK(ASK_TO_PUT("a", .tag = 2));
        OK(ASK(.key = KEY("a"), .tag = 3));
        EXPECT(ASK(.key = KEY("a")), TYD_LIMIT);
    }
    advance_ms(100);
    expect_outcome(0, 10, 1, TYD_NOT_FOUND);
    expect_outcome(1, 10, 2, TYD_OK);
    expect_outcome(2, 10, 3, TYD_OK);
    EXPECT(metric("limit_store_requests"), 1);
}

static tyd_status put_and_say(tyd_ctx *ctx) {
    return say(ctx, tyd_store_put(ctx, KEY("a"), KEY("v")));
}

Test(store, an_awaited_request_waits_at_the_limit) {
    OPEN_STAGE(.limits = &(tyd_limits){.store_requests = 1});
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(10));
    for (int i = 0; i < 3; i++) RUN(PUPPET(0), put_and_say);
    advance_ms(100);
    EXPECT_JOURNAL({10, SAID, TYD_OK}, {20, SAID, TYD_OK}, {30, SAID, TYD_OK});
}

Test(store, a_write_that_times_out_never_happens_and_one_that_has_begun_is_waited_for) {
    OPEN_STAGE();
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(50));
    AS(stage.director) OK(ASK_TO_PUT("begun", .timeout = TYD_MS(5), .tag = 1));
    AS(stage.director) OK(ASK_TO_PUT("queued", .timeout = TYD_MS(5), .tag = 2));
    AS(PUPPET(0)) {
        OK(ASK_TO_PUT("orphan", .tag = 9));
        OK(tyd_stop(ctx, tyd_self(ctx)));
    }
    AS(stage.director) {
        OK(ASK(.key = KEY("begun"), .tag = 3));
        OK(ASK(.key = KEY("queued"), .tag = 4));
        OK(ASK(.key = KEY("orphan"), .tag = 5));
    }
    advance_ms(200);
    expect_outcome(0, 5, 2, TYD_TIMEOUT);
    expect_outcome(1, 50, 1, TYD_OK);
    expect_outcome(2, 100, 3, TYD_OK);
    expect_outcome(3, 100, 4, TYD_NOT_FOUND);
    expect_outcome(4, 100, 5, TYD_OK);
}

static tyd_status put_in_haste(tyd_ctx *ctx) {
    tyd_actor self = tyd_self(ctx);
    tyd_store_def put = {TYD_STORE_WRITE, .changes = TYD_CHANGES({.key = TYD_BODY(self)}),
                         .timeout = TYD_MS(5)};
    say(ctx, tyd_store_call(ctx, &put, NULL));
    return say(ctx, tyd_store_get(ctx, TYD_BODY(self), &(tyd_entry){0}));
}

Test(store, so_it_is_for_an_awaited_write) {
    OPEN_STAGE();
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(50));
    RUN(PUPPET(0), put_in_haste);
    RUN(PUPPET(0), put_in_haste);
    advance_ms(200);
    EXPECT_JOURNAL({5, SAID, TYD_TIMEOUT}, {50, SAID, TYD_OK}, {100, SAID, TYD_NOT_FOUND},
                   {150, SAID, TYD_OK});
}

static tyd_status put_twice(tyd_ctx *ctx) {
    put_and_say(ctx);
    return say(ctx, tyd_store_put(ctx, KEY("b"), KEY("v")));
}

Test(store, a_write_is_told_its_outcome_through_a_stop_and_a_slow_disk) {
    OPEN_STAGE();
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_SEC(8));
    tyd_actor writer = PUPPET(0);
    RUN(writer, put_twice);
    AS(stage.director) {
        OK(tyd_stop(ctx, writer));
        OK(ASK(.key = KEY("b"), .timeout = TYD_FOREVER));
    }
    advance_ms(20000);
    EXPECT_JOURNAL({8000, SAID, TYD_OK}, {8000, SAID, TYD_CANCELLED}, {16000, OP_NOTE, 0});
    EXPECT(stage.journal[2].msg.status, TYD_NOT_FOUND);
}

Test(store, a_full_store_fails_writes_alone_and_says_when_it_works_again) {
    open_logged_stage((tyd_sim_def){0});
    RUN(stage.director, put_and_say);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_FULL, 0);
    AS(stage.director) {
        OK(ASK_TO_PUT("b", .tag = 1));
        OK(ASK(.key = KEY("a"), .tag = 2));
        OK(ASK(.key = KEY("b"), .tag = 3));
    }
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_DOWN, 0);
    AS(stage.director) OK(ASK(.key = KEY("a"), .tag = 4));
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, 0);
    AS(stage.director) OK(ASK_TO_PUT("b", .tag = 5));
    const tyd_status expected[] = {TYD_STORE_FAILED, TYD_OK, TYD_NOT_FOUND, TYD_STORE_FAILED,
                                   TYD_OK};
    for (size_t i = 1; i <= 5; i++) expect_outcome(i, 0, i, expected[i - 1]);
    EXPECT(metric("store_failures"), 2);
    expect_log("the simulated store is full");
    expect_log("the store works again");
}

/* Typed handlers, calls and pushes, and the bodies that never reach a handler. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <math.h>

#include "town.tyd.h"
#include "wire.h"

static struct {
    town_build_fn *on_build;
    int builds;
    tyd_actor town;
    tyd_sim_client *client;
    Receipt *receipt;
} test;

static void close_town(void) {
    receipt__free_unpacked(test.receipt, NULL);
    close_stage();
}

TestSuite(typed, .fini = close_town);

#define EXPECT_TEXT(text, expected) EXPECT(strcmp(text, expected), 0)
#define BYTES(literal) tyd_bytes_of(literal, sizeof(literal) - 1)

static tyd_status build(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    test.builds++;
    receipt->name = order->name;
    return test.on_build ? test.on_build(ctx, state, order, receipt) : TYD_OK;
}

static tyd_status rest(tyd_ctx *ctx, void *state) {
    test.builds++;
    return TYD_OK;
}

/* It keeps pointers into the order, and refuses a tower only after it has changed everything. */
static tyd_status pay(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    Treasury *self = tyd_saved(ctx);
    *(char **)TYD_APPEND(ctx, receipt, lines) = self->name;
    receipt->gold = self->gold += 10;
    self->name = order->name;
    self->spot = order->spot;
    return order->kind == KIND__TOWER ? TYD_REFUSED : TYD_OK;
}

static tyd_status forward(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    TYD_TRY(tyd_send(ctx, tyd_self(ctx), TOWN_BUILD_OPCODE, msg->body));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

/* The reply begins as the saved list, and is then changed. */
static tyd_status list(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    Treasury *self = tyd_saved(ctx);
    if (order->name[0]) *(char **)TYD_APPEND(ctx, self, deeds) = order->name;
    receipt->lines = self->deeds;
    receipt->n_lines = self->n_deeds - (order->kind == KIND__TOWER);
    if (order->kind == KIND__TOWER) *(char **)TYD_APPEND(ctx, receipt, lines) = "extra";
    if (order->level > 0) TYD_REMOVE(ctx, receipt, lines, 0);
    return TYD_OK;
}

static const tyd_actor_def town_actor = {
    .name = "town",
    .state_size = sizeof(char *),
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({TOWN_BUILD(build), .from_client = true},
                             {TOWN_REST(rest), .from_client = true},
                             {.opcode = TOWN_FORWARD_OPCODE, .fn = forward, .from_client = true}),
};

static const tyd_actor_def treasury_actor = {
    .name = "treasury",
    .is_persistent = true,
    .saved = &treasury__descriptor,
    .handlers = TYD_HANDLERS({TOWN_PAY(pay)}, {TOWN_LIST(list)}),
};

static tyd_status load(tyd_module_def def, tyd_error *error) {
    static tyd_module_def kept;
    kept = def;
    return tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &kept}, error);
}

static const tyd_module_def town_module =
    TYD_MODULE_DEF(.name = "town", .opcodes = TYD_OPCODES({4000, 4099}),
                   .schemas = TYD_SCHEMAS(&town_schema),
                   .actors = TYD_ACTORS(&town_actor, &treasury_actor));

static void open_town(town_build_fn *on_build) {
    cr_redirect_stderr();
    build_stage((tyd_sim_def){.cores = 2});
    OK(load(town_module, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    test.town = tyd_runtime_find(stage.runtime, "town");
    test.client = connect_client();
    test.on_build = on_build;
}

static tyd_status take_receipt(void) {
    tyd_frame reply = next_frame(test.client);
    receipt__free_unpacked(test.receipt, NULL);
    test.receipt = receipt__unpack(NULL, reply.body.size, reply.body.data);
    return reply.status;
}

static void send_order(const ProtobufCMessage *order) {
    uint8_t bytes[200];
    send_frame(test.client, TOWN_BUILD_OPCODE, 1,
               tyd_bytes_of(bytes, protobuf_c_message_pack(order, bytes)));
}

static Order order_named(char *name) {
    Order order = ORDER__INIT;
    order.name = name;
    return order;
}

static tyd_status order_hut(void) {
    Order order = order_named("Hütte");
    send_order(&order.base);
    return take_receipt();
}

static tyd_status itemise(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    for (int i = 0; i < 1000; i++) {
        char line[16];
        snprintf(line, sizeof line, "line %d", i);
        TYD_TRY(tyd_set_text(ctx, TYD_APPEND(ctx, receipt, lines), tyd_text(line)));
    }
    ((Spot *)TYD_NESTED(ctx, receipt, spot))->x = 1.5F;
    ((Spot *)TYD_NESTED(ctx, receipt, home))->x = 1;
    ((Spot *)TYD_NESTED(ctx, receipt, home))->x++;
    EXPECT(tyd_set_text(ctx, state, tyd_text("would dangle")), TYD_INVALID);
    return TYD_OK;
}

Test(typed, a_handler_gets_a_decoded_request_and_fills_in_its_reply) {
    open_town(itemise);
    for (int round = 0; round < 3; round++) {
        OK(order_hut());
        EXPECT_TEXT(test.receipt->name, "Hütte");
        EXPECT(test.receipt->n_lines, 1000);
        EXPECT_TEXT(test.receipt->lines[999], "line 999");
        EXPECT(test.receipt->spot->x == 1.5F && test.receipt->home->x == 2, true);
    }
    OK(call(test.client, TOWN_REST_OPCODE, TYD_NO_BODY));
    EXPECT(test.builds, 4);
}

static tyd_status check_gaps(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    EXPECT(order->kind, KIND__TOWER);
    EXPECT(order->note[0] == '\0' && !order->has_note_case, true);
    EXPECT(order->n_wings == 0 || order->wings[1]->value->spot->x == 0, true);
    OK(tyd_encode(ctx, &order->base, &(tyd_bytes){0}));
    EXPECT(tyd_decode(ctx, &knot0__descriptor, TYD_NO_BODY) == NULL, true);
    EXPECT(order->name[0] == '\0' && order->spot->x == 0 && order->spot->n_heights == 0, true);
    EXPECT(!order->next && !order->has_level_case && order->base.n_unknown_fields == 0, true);
    return TYD_OK;
}

Test(typed, an_older_clients_request_has_empty_values_for_what_it_lacks) {
    open_town(check_gaps);
    OldOrder order = OLD_ORDER__INIT;
    order.kind = KIND__TOWER;
    order.motto = "dropped since";
    send_order(&order.base);
    OK(take_receipt());
    OK(call(test.client, TOWN_REST_OPCODE, BYTES("\x08\x01")));
    OK(call(test.client, TOWN_BUILD_OPCODE, BYTES("\x08\x01\x52\x00\x52\x03\x0a\x01w")));
    EXPECT(test.builds, 3);
    expect_log("is one of too many messages that are left out");
}

#define EACH_NUMBER(X)                \
    X(int32, int32_t, INT32_MIN);     \
    X(sint32, int32_t, INT32_MIN);    \
    X(sfixed32, int32_t, -2);         \
    X(int64, int64_t, INT64_MIN);     \
    X(sint64, int64_t, INT64_MIN);    \
    X(sfixed64, int64_t, -2);         \
    X(uint32, uint32_t, UINT32_MAX);  \
    X(fixed32, uint32_t, UINT32_MAX); \
    X(uint64, uint64_t, UINT64_MAX);  \
    X(fixed64, uint64_t, UINT64_MAX); \
    X(float, float, -0.25F);          \
    X(double, double, 1e300)

Test(typed, each_kind_of_number_is_read_as_protobuf_c_has_written_it) {
    Numbers sent = NUMBERS__INIT;
#define SET(name, type, value)                                     \
    sent.one_##name = value;                                       \
    sent.many_##name = (__typeof__(type)[]){0, 1, value, 64, 127}; \
    sent.n_many_##name = 5
    EACH_NUMBER(SET);
    sent.one_bool = true;
    open_town(NULL);
    AS(stage.director) {
        tyd_bytes body;
        OK(tyd_encode(ctx, &sent.base, &body));
        EXPECT(body.size, numbers__get_packed_size(&sent));
        const Numbers *got = tyd_decode(ctx, &numbers__descriptor, body);
#define COMPARE(name, type, value)                                       \
    EXPECT(got->one_##name == (value) && got->n_many_##name == 5, true); \
    for (int i = 0; i < 5; i++) EXPECT(got->many_##name[i] == sent.many_##name[i], true)
        EACH_NUMBER(COMPARE);
        EXPECT(got->one_bool, true);
        got = tyd_decode(ctx, &numbers__descriptor, BYTES("\x20\x03\x22\x01\x04\x20\x05"));
        EXPECT(got->n_many_sint32 == 3 && got->many_sint32[0] == -2 && got->many_sint32[2] == -3,
               true);
    }
}

static tyd_bytes nested(uint8_t *room, size_t size, int depth) {
    uint8_t *start = room + size;
    while (--depth > 0) {
        size_t inner = (size_t)(room + size - start);
        if (inner > 127) *--start = (uint8_t)(inner >> 7);
        *--start = (uint8_t)(inner > 127 ? inner | 0x80 : inner);
        *--start = 5 << 3 | 2;
    }
    return tyd_bytes_of(start, (size_t)(room + size - start));
}

Test(typed, a_bad_body_is_refused_before_the_handler_and_the_log_says_why) {
    uint8_t deep[2][16000];
    const struct {
        tyd_bytes body;
        const char *why;
    } cases[] = {
        {BYTES("hello"), "Order is cut short, or is no Protocol Buffers message"},
        {BYTES("\x12\x05"
               "ab"),
         "Order is cut short"},
        {BYTES("\x00\x00"), "Order is cut short"},
        {BYTES("\x12\x02\xc3\x28"), "Order.name is not UTF-8"},
        {BYTES("\x12\x01\xc3"), "Order.name is not UTF-8"},
        {BYTES("\x12\x03\xed\xa0\x80"), "Order.name is not UTF-8"},
        {BYTES("\x12\x03"
               "a\0b"),
         "or has a zero byte"},
        {BYTES("\x12\x10"
               "12345678"
               "1234\0"
               "678"),
         "or has a zero byte"},
        {BYTES("\x12\x10"
               "12345678"
               "1234567\x80"),
         "Order.name is not UTF-8"},
        {BYTES("\x10\x01"), "Order.name has the wrong type"},
        {BYTES("\x08\x07"), "Order.kind has a value that its enum lacks"},
        {BYTES("\x3a\x02\x01\x09"), "Order.annexes has a value that its enum lacks"},
        {BYTES("\x1a\x05\x0d\x00\x00\xc0\x7f"), "Spot.x is not a finite number"},
        {BYTES("\x22\x0a\x12\x08\0\0\0\0\0\0\xf0\x7f"), "Spot.heights is not a finite number"},
        {BYTES("\x22\x03\x12\x01\x00"), "Spot.heights is cut short"},
        {BYTES("\x1a\x00\x08\x01\x1a\x00"), "Order.spot comes twice"},
        {BYTES("\x52\x00\x52\x03\x0a\x01w\x52\x00"), "Order.wings has a key twice"},
        {nested(deep[0], sizeof deep[0], 33), "Order.next nests over 32 deep"},
        {nested(deep[1], sizeof deep[1], 5000), "Order.next nests over 32 deep"},
    };
    open_town(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        EXPECT(call(test.client, TOWN_BUILD_OPCODE, cases[i].body), TYD_INVALID);
        advance_ms(1000);
    }
    EXPECT(call(test.client, TOWN_REST_OPCODE, BYTES("hello")), TYD_INVALID);
    EXPECT(test.builds, 0);
    EXPECT(metric("frames_refused"), sizeof cases / sizeof *cases + 1);
    EXPECT(metric("handler_errors"), 0);
    OK(call(test.client, TOWN_BUILD_OPCODE, nested(deep[0], sizeof deep[0], 32)));

    char log[8192] = "", *rest = log;
    fread(log, 1, sizeof log - 1, cr_get_redirected_stderr());
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_assert((rest = strstr(rest, cases[i].why)), "case %zu is not in %s", i, log);
}

Test(typed, a_plain_handler_of_an_rpc_cannot_pass_on_what_a_client_may_not_send) {
    open_town(NULL);
    EXPECT(call(test.client, TOWN_FORWARD_OPCODE, BYTES("\x08\x07")), TYD_INVALID);
    EXPECT(test.builds, 0);
    OK(call(test.client, TOWN_FORWARD_OPCODE, BYTES("\x08\x01")));
    EXPECT(test.builds, 1);
}

static tyd_status decline(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    static const tyd_status statuses[] = {TYD_REFUSED, TYD_FIRST_GAME_STATUS, TYD_FAILED};
    return statuses[test.builds - 1];
}

Test(typed, a_refusal_is_an_answer_and_any_other_error_is_a_failure_too) {
    open_town(decline);
    EXPECT(order_hut(), TYD_REFUSED);
    EXPECT(order_hut(), TYD_FIRST_GAME_STATUS);
    EXPECT(metric("handler_errors"), 0);
    EXPECT(order_hut(), TYD_FAILED);
    EXPECT(metric("handler_errors"), 1);
    EXPECT_TEXT(test.receipt->name, "");
}

/* The sanitizer would keep the local elsewhere. */
__attribute__((no_sanitize("address"))) static tyd_status
spoil(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    char local[100000] = "gone", *volatile hidden = local;
    if (test.builds == 1) receipt->name = hidden;
    if (test.builds == 2) receipt->name = "H\xfctte";
    if (test.builds == 3) *(char **)TYD_APPEND(ctx, receipt, lines) = NULL;
    if (test.builds == 4) receipt->n_lines = 1;
    if (test.builds == 5) receipt->share = 1;
    static const char mebibyte[1 << 20];
    for (int i = 0; test.builds == 6 && i < 65; i++)
        tyd_set_bytes(ctx, &(ProtobufCBinaryData){0}, TYD_BODY(mebibyte));
    return TYD_OK;
}

Test(typed, a_reply_that_a_client_could_not_read_is_not_sent) {
    open_town(spoil);
    for (int i = 0; i < 5; i++) EXPECT(order_hut(), TYD_INVALID);
    EXPECT(order_hut(), TYD_NO_MEMORY);
    OK(order_hut());
    expect_log("Receipt.name points to a local variable");
}

static tyd_request kept;

static tyd_status keep(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    if (test.builds == 1) return tyd_request_keep(ctx, tyd_message(ctx), &kept);
    tyd_bytes body;
    receipt->gold = 7;
    TYD_TRY(tyd_encode(ctx, &receipt->base, &body));
    EXPECT(((Receipt *)tyd_decode(ctx, &receipt__descriptor, body))->gold, 7);
    EXPECT(tyd_decode(ctx, &receipt__descriptor, tyd_text("hello")) == NULL, true);
    return tyd_request_answer(ctx, kept, TYD_OK, body);
}

Test(typed, a_request_can_be_kept_and_answered_after_another_actors_send) {
    open_town(keep);
    Order order = order_named("late");
    send_order(&order.base);
    cr_assert(has_no_frame(test.client));
    AS(PUPPET(1)) OK(town_build_send(ctx, test.town, &order));
    OK(take_receipt());
    EXPECT(test.receipt->gold, 7);
}

static tyd_status announce(tyd_ctx *ctx, void *state, const Order *order, Receipt *receipt) {
    Built built = BUILT__INIT;
    built.name = order->name;
    TYD_TRY(built_push(ctx, tyd_message(ctx)->client, &built));
    TYD_TRY(tyd_group_join(ctx, tyd_group_of(4000, 0), tyd_message(ctx)->client));
    TYD_TRY(built_broadcast(ctx, tyd_group_of(4000, 0), &built));

    static char page[60000];
    built.name = memset(page, 'a', sizeof page - 1);
    for (int i = 0; i < 2000; i++) TYD_TRY(built_broadcast(ctx, tyd_group_of(4000, 1), &built));
    EXPECT(built_push(ctx, tyd_message(ctx)->client, &(Built){0}), TYD_INVALID);
    return TYD_OK;
}

Test(typed, pushes_are_encoded_and_a_loop_of_them_takes_no_more_memory_than_one) {
    open_town(announce);
    Order order = order_named("mill");
    send_order(&order.base);
    for (int i = 0; i < 2; i++) {
        tyd_frame push = next_frame(test.client);
        EXPECT(push.opcode == BUILT_OPCODE && push.request == 0, true);
        EXPECT(push.body.size == 6 && memcmp(push.body.data, "\x0a\x04mill", 6) == 0, true);
    }
    OK(take_receipt());
}

static tyd_status call_around(tyd_ctx *ctx) {
    const Receipt *first, *second;
    Order order = order_named("one");
    Spot far = SPOT__INIT;
    far.x = INFINITY; /* which only a client may not send */
    order.spot = &far;
    OK(town_build_call(ctx, test.town, &order, &first));
    order.name = "two";
    OK(town_build_call(ctx, test.town, &order, &second));
    OK(town_build_call(ctx, test.town, &order, NULL));
    OK(town_rest_call(ctx, test.town));
    EXPECT_TEXT(first->name, "one");
    EXPECT_TEXT(second->name, "two");
    EXPECT(first->spot->x == 0, true);
    EXPECT(town_build_call(ctx, stage.director, &order, &first), TYD_UNKNOWN_OPCODE);
    EXPECT(first == NULL, true);

    static char page[60000];
    order.name = memset(page, 'a', sizeof page - 1);
    for (int i = 0; i < 2000; i++) {
        OK(town_build_call(ctx, test.town, &order, &first));
        OK(tyd_encode(ctx, &order.base, &(tyd_bytes){0}));
        tyd_release_all(ctx);
    }
    return say(ctx, test.builds);
}

Test(typed, a_calls_reply_is_decoded_and_lasts_until_it_is_let_go) {
    open_town(NULL);
    RUN(PUPPET(1), call_around);
    advance_ms(1000);
    EXPECT(last_entry()->value, 2004);
}

static tyd_status pay_by_key(tyd_ctx *ctx) {
    const Receipt *receipt;
    Order order = order_named("first");
    OK(town_pay_send_to(ctx, "treasury", tyd_text("ann"), &order));
    order = order_named("refused");
    order.kind = KIND__TOWER;
    EXPECT(town_pay_call_to(ctx, "treasury", tyd_text("ann"), &order, &receipt), TYD_REFUSED);
    order = order_named("last");
    OK(town_build_call(ctx, test.town, &order, NULL));
    OK(town_pay_call_to(ctx, "treasury", tyd_text("ann"), &order, &receipt));
    EXPECT_TEXT(receipt->lines[0], "first");
    return say(ctx, receipt->gold);
}

Test(typed, a_persistent_actor_saves_parts_of_a_request_and_a_refusal_undoes_that) {
    open_town(NULL);
    RUN(PUPPET(1), pay_by_key);
    advance_ms(100);
    EXPECT(last_entry()->value, 20);
    EXPECT(metric("handler_errors"), 0);
}

static tyd_status list_deeds(tyd_ctx *ctx) {
    const Receipt *receipt;
    Order orders[] = {order_named("a"), order_named("b"), order_named(""), order_named("")};
    orders[1].kind = KIND__TOWER;
    orders[2].has_level_case = ORDER__HAS_LEVEL_LEVEL;
    orders[2].level = 1;
    const char *expected[] = {"a", "aextra", "b", "ab"};
    for (size_t i = 0; i < 4; i++) {
        char joined[16] = "";
        OK(town_list_call_to(ctx, "treasury", tyd_text("ann"), &orders[i], &receipt));
        for (size_t line = 0; line < receipt->n_lines; line++)
            snprintf(strchr(joined, '\0'), 8, "%s", receipt->lines[line]);
        EXPECT_TEXT(joined, expected[i]);
    }
    return say(ctx, 1);
}

Test(typed, changing_a_reply_leaves_the_saved_list_that_it_began_as) {
    open_town(NULL);
    RUN(PUPPET(1), list_deeds);
    advance_ms(100);
    EXPECT(last_entry()->opcode, SAID);
}

static void expect_refusal(tyd_module_def def, const char *why) {
    tyd_error error;
    cr_assert_neq(load(def, &error), TYD_OK);
    cr_assert(strstr(error.message, why), "%s", error.message);
}

Test(typed, a_module_that_does_not_fit_its_schema_is_refused_with_the_file_and_line) {
    build_stage((tyd_sim_def){0});
    tyd_module_def def = town_module;
    def.opcodes.items = &(tyd_opcode_range){4000, 4049};
    expect_refusal(def, "town.proto:52: opcode 4050 of Built is outside the ranges");
    def = town_module;
    def.schemas.count = 0;
    expect_refusal(
        def,
        "town.proto:57: module \"town\", actor type \"town\": opcode 4000 is from a file that");

    tyd_method copy = town_schema_methods[1];
    copy.origin = "other.proto:3";
    def.schemas.items = (const tyd_schema *[]){&town_schema, &(tyd_schema){.methods = {&copy, 1}}};
    def.schemas.count = 2;
    expect_refusal(
        def, "other.proto:3: opcode 4001 of Town.Rest is that of Town.Rest too, at town.proto:58");
    OK(load(town_module, NULL));
}

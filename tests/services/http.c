/* The module `http` from C: persistent callers, routes, shutdown, and payments on many nodes. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <tickyard/http.h>

#include "rig.h"
#include "tickyard/http.tyd.h"

enum { OP_CHARGE = 5000, OP_TOUCH };

TestSuite(http, .init = cr_redirect_stderr, .fini = rig_close);

static struct {
    tyd_status outcomes[16];
    size_t count;
} charges;

static tyd_status fetch(tyd_ctx *ctx, uint32_t timeout_ms) {
    Http__Request request = HTTP__REQUEST__INIT;
    request.url = "https://bank.example/";
    request.timeout_ms = timeout_ms;
    const Http__Response *response;
    return http_fetch_call(ctx, tyd_find(ctx, "http"), &request, &response);
}

static tyd_status touch(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Http__Answer *)tyd_saved(ctx))->times++;
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static bool has_step(const tyd_msg *msg, char step) {
    return msg->body.size > 0 && memchr(msg->body.data, step, msg->body.size);
}

/* The body says what it does first: 'h' holds another actor, and 's' saves. */
static tyd_status charge(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Http__Answer *)tyd_saved(ctx))->times++;
    if (has_step(msg, 'h'))
        TYD_TRY(tyd_call_to(ctx, "payer", tyd_text("bob"), OP_TOUCH, TYD_NO_BODY, NULL));
    if (has_step(msg, 's')) TYD_TRY(tyd_save(ctx));
    tyd_status outcome = fetch(ctx, 60000);
    charges.outcomes[charges.count++] = outcome;
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static const tyd_actor_def payer = {
    .name = "payer",
    .is_persistent = true,
    .saved = &http__answer__descriptor,
    .handlers = TYD_HANDLERS({.opcode = OP_CHARGE, .fn = charge, .awaits = true},
                             {.opcode = OP_TOUCH, .fn = touch}),
};

static tyd_status greet(tyd_ctx *ctx, const Http__Request *request, Http__Response *response) {
    TYD_TRY(tyd_sleep(ctx, TYD_SEC(1)));
    TYD_TRY(TYD_HTTP_ADD(ctx, response, json, "to", TYD_HTTP_GET(request, query, "name")));
    return TYD_HTTP_ADD(ctx, response, json, "word", tyd_setting_text(ctx, "word"));
}

static tyd_status dangle(tyd_ctx *ctx, const Http__Request *request, Http__Response *response) {
    response->body = (ProtobufCBinaryData){1, (uint8_t *)__builtin_frame_address(0) - 64};
    return TYD_OK;
}

static const tyd_module_def shop =
    TYD_MODULE_DEF(.name = "shop", .opcodes = TYD_OPCODES({5000, 5099}),
                   .actors = TYD_ACTORS(&payer),
                   .settings = TYD_SETTINGS({.name = "word", .fallback = "hello"}),
                   .exports =
                       TYD_EXPORTS(TYD_HTTP_ROUTE("GET /greet", greet, .token_file = "t"),
                                   TYD_HTTP_ROUTE("GET /dangle", dangle, .token_file = "t")));

static const tyd_module_def careless =
    TYD_MODULE_DEF(.name = "shop",
                   .exports = TYD_EXPORTS(TYD_HTTP_ROUTE("GET /greet", .fn = greet)));

static void open_shop(uint32_t delay_ms) {
    rig_open((rig_def){.modules = {{.path = "http"}, {.module = &shop}}});
    Http__Answer answer = HTTP__ANSWER__INIT;
    answer.delay_ms = delay_ms;
    OK(call_service("http", HTTP_MOCK_FETCH_OPCODE, &answer, NULL));
}

static tyd_status send_charge(tyd_ctx *ctx, void *steps) {
    return tyd_send_to(ctx, "payer", tyd_text("ann"), OP_CHARGE, tyd_text(steps));
}

Test(http, a_persistent_actor_waits_out_a_long_fetch_unless_it_holds_another) {
    open_shop(50000);
    char *const steps[] = {"-", "s", "h", "hs"};
    for (size_t i = 0; i < 4; i++) OK(run_on(0, send_charge, steps[i]));
    pass(TYD_SEC(200));
    EXPECT(charges.count, 4);
    for (size_t i = 0; i < 4; i++) EXPECT(charges.outcomes[i], i == 2 ? TYD_TIMEOUT : TYD_OK);
}

static tyd_status call_charge(tyd_ctx *ctx, void *unused) {
    static const tyd_method slow = {"Payer.Charge", .opcode = OP_CHARGE, .timeout = TYD_SEC(30)};
    return tyd_method_call(ctx, &slow, &(tyd_target){.type = "payer", tyd_text("ann")}, NULL, NULL);
}

Test(http, a_call_by_key_waits_as_long_as_its_rpc_says) {
    open_shop(20000);
    OK(run_on(0, call_charge, NULL));
    EXPECT(charges.count, 1);
}

Test(http, a_shutdown_is_not_held_up_by_a_mailbox_of_slow_fetches) {
    open_shop(50000);
    for (size_t i = 0; i < 16; i++) OK(run_on(0, send_charge, "s"));
    OK(tyd_runtime_stop(tyd_sim_runtime(rig.nodes[0]), NULL));
    EXPECT(charges.count, 16);
    for (size_t i = 0; i < 16; i++) EXPECT(charges.outcomes[i], HTTP__REFUSAL__FETCH_INTERRUPTED);
}

static tyd_bytes request_for(char *url, char *body, uint8_t room[256]) {
    Http__Request request = HTTP__REQUEST__INIT;
    request.url = url;
    request.body = (ProtobufCBinaryData){strlen(body), (uint8_t *)body};
    return tyd_bytes_of(room, http__request__pack(&request, room));
}

static const Http__Response *call_route(size_t node, char *url, char *body) {
    tyd_runtime *runtime = tyd_sim_runtime(rig.nodes[node]);
    tyd_bytes reply;
    OK(tyd_runtime_call(runtime, tyd_runtime_find(runtime, "http"), HTTP_CALL_ROUTE_OPCODE,
                        request_for(url, body, (uint8_t[256]){0}), TYD_FOREVER, &reply));
    const Http__Response *response = decode_as(reply, &http__response__descriptor);
    tyd_runtime_release(reply);
    return response;
}

static void post_route(size_t node, char *url, char *body) {
    tyd_runtime *runtime = tyd_sim_runtime(rig.nodes[node]);
    OK(tyd_post(runtime, tyd_runtime_find(runtime, "http"), HTTP_CALL_ROUTE_OPCODE,
                request_for(url, body, (uint8_t[256]){0})));
}

Test(http, a_route_awaits_as_its_own_module_and_its_locals_are_never_sent) {
    open_shop(0);
    const Http__Response *response = call_route(0, "/greet?name=ann", "");
    EXPECT_TEXT(TYD_HTTP_GET(response, json, "to"), "ann");
    EXPECT_TEXT(TYD_HTTP_GET(response, json, "word"), "hello");
    EXPECT(call_route(0, "/dangle", "")->status, 500);
    rig.expected_errors = 1;
}

Test(http, routes_come_with_a_load_unless_open_to_all_and_go_with_a_reload) {
    static const tyd_module_def bare = TYD_MODULE_DEF(.name = "shop");
    rig_open((rig_def){.modules = {{.path = "http"}}});
    tyd_runtime *runtime = tyd_sim_runtime(rig.nodes[0]);
    tyd_error error;
    EXPECT(tyd_runtime_load(runtime, &(tyd_load_def){.module = &careless}, &error), TYD_INVALID);
    cr_assert(strstr(error.message, "would be open to anyone"), "%s", error.message);
    EXPECT(call_route(0, "/greet", "")->status, 404);

    OK(tyd_runtime_load(runtime, &(tyd_load_def){.module = &shop}, NULL));
    EXPECT(call_route(0, "/greet", "")->status, 200);
    post_route(0, "/greet", "");
    pass(TYD_MS(500));
    OK(tyd_runtime_reload(runtime, &(tyd_reload_def){.module = &bare}, 1, NULL, NULL));
    EXPECT(call_route(0, "/greet", "")->status, 404);
    pass(TYD_SEC(1));
    EXPECT(rig_metric("module_http_request_ms"), 2);
    EXPECT(rig_metric("module_http_requests_failed"), 0);
}

static char *order_of(int number, char body[64]) {
    snprintf(body, 64, "{\"order\": %d, \"player\": \"ann\", \"gems\": 10}", number);
    return body;
}

Test(http, a_payment_that_every_node_is_told_of_is_credited_once_though_one_crashes) {
    enum { NODES = 3, ORDERS = 5 };
    char body[64];
    for (uint64_t seed = 0; seed < 6; seed++) {
        if (seed > 0) rig_close();
        rig_open((rig_def){.seed = 10 * seed,
                           .nodes = NODES,
                           .modules = {{.path = "http"}, {.path = "payments"}}});
        tyd_sim_set_network(rig.cluster, 0, TYD_MS(2));
        for (int i = 0; i < NODES * ORDERS; i++)
            post_route((size_t)i % NODES, "/payments", order_of(i / NODES, body));
        pass(TYD_MS(1 + 3 * seed));
        rig_crash(seed % NODES);
        pass(TYD_SEC(15));
        size_t alive = (seed + 1) % NODES;
        for (int i = 0; i < ORDERS; i++)
            EXPECT(call_route(alive, "/payments", order_of(i, body))->status, 200);
        const Http__Response *wallet = call_route(alive, "/wallet?player=ann", "");
        EXPECT_TEXT(TYD_HTTP_GET(wallet, json, "gems"), "50");
    }
}

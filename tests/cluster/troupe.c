/* An usher on each node makes the puppets. */
#include "troupe.h"

#include "tally.pb-c.h"

static tyd_actor newest;

static tyd_status usher_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_spawn_def def = {"puppet", .place = TYD_BY_KEY, .key = tyd_random(ctx, 0)};
    return tyd_spawn(ctx, &def, &newest);
}

static tyd_status say_where(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Tally *)tyd_saved(ctx))->received++;
    return tyd_reply(ctx, msg, NUMBER(tyd_node_number(ctx)));
}

static tyd_status follow_script(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    stage.lent = msg;
    return (*(script *const *)msg->body.data)(ctx);
}

static tyd_status ring(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, *(const int64_t *)msg->body.data);
}

static const tyd_actor_def usher = {
    .name = "usher",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .handlers = TYD_HANDLERS({.opcode = OP_USHER, .fn = usher_in}),
};

static const tyd_actor_def locker = {
    .name = "locker",
    .route = TYD_BOUND,
    .is_persistent = true,
    .saved = &tally__descriptor,
    .handlers = TYD_HANDLERS({.opcode = OP_WHERE, .fn = say_where, .from_client = true},
                             {.opcode = OP_ACT, .fn = follow_script, .awaits = true},
                             {.opcode = OP_RING, .fn = ring, .name = "ring"}),
};

const tyd_module_def troupe_module =
    TYD_MODULE_DEF(.name = "troupe", .opcodes = TYD_OPCODES({OP_WHERE, OP_USHER}),
                   .actors = TYD_ACTORS(&usher, &locker));

static tyd_status log_in(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    char account[TYD_NAME_MAX + 1] = "";
    memcpy(account, msg->body.data, msg->body.size);
    tyd_login_def def = {account, .second = msg->opcode == OP_LOG_IN ? TYD_REPLACE_FIRST
                                                                     : TYD_REFUSE_SECOND};
    tyd_status status = tyd_client_login(ctx, msg->client, &def);
    return status == TYD_OK ? tyd_reply(ctx, msg, TYD_BODY(msg->client))
                            : tyd_reply_status(ctx, msg, status);
}

#define DOOR(code)                                                                                \
    {                                                                                             \
        .opcode = (code), .fn = log_in, .from_client = true, .before_login = true, .min_size = 1, \
        .max_size = TYD_NAME_MAX                                                                  \
    }

static const tyd_actor_def doorman = {
    .name = "doorman",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS(DOOR(OP_LOG_IN), DOOR(OP_LOG_IN_FIRST)),
};

const tyd_module_def gate_module =
    TYD_MODULE_DEF(.name = "gate", .opcodes = TYD_OPCODES({OP_LOG_IN, OP_PUSHED}),
                   .actors = TYD_ACTORS(&doorman), .login_gate = true);

void troupe_open(void) {
    fleet_open(1, &puppets, &troupe_module);
    fleet.cores = 2;
    tyd_sim_set_network(fleet.cluster, 0, 0);
}

void troupe_start(size_t count) {
    for (size_t i = 0; i < count; i++) fleet_start(i);
    fleet_settle();
    on_node(0);
}

void troupe_close(void) {
    stage.hook = NULL;
    stage.sim = NULL;
    fleet_close();
    close_stage();
}

void on_node(size_t index) {
    stage.sim = fleet.nodes[index];
    stage.runtime = fleet_runtime(index);
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

tyd_actor puppet_on(size_t index) {
    on_node(index);
    OK(tyd_post(stage.runtime, tyd_runtime_find(stage.runtime, "usher"), OP_USHER, TYD_NO_BODY));
    advance_ms(0);
    return newest;
}

uint32_t number_of(size_t index) {
    return fleet_info(index).node;
}

int64_t ask_where(size_t from, int64_t key) {
    tyd_actor asker = puppet_on(from);
    size_t before = stage.entries;
    tyd_status status = TYD_OK;
    AS(asker)
    status = tyd_ask_to(ctx, "locker", TYD_BODY(key),
                        &(tyd_ask_def){.opcode = OP_WHERE, OP_NOTE, .timeout = TYD_FOREVER});
    if (status != TYD_OK) return -status;
    FLEET_AWAIT(stage.entries > before);
    const entry *answer = &stage.journal[--stage.entries];
    return answer->msg.status == TYD_OK ? answer->value : -answer->msg.status;
}

int64_t key_on(size_t index) {
    int64_t key = 0;
    while (ask_where(index, key) != number_of(index)) CHECK(++key < 1000);
    return key;
}

void act(int64_t key, script *function) {
    AS(puppet_on(0)) OK(tyd_send_to(ctx, "locker", TYD_BODY(key), OP_ACT, TYD_BODY(function)));
}

void expect_last(int opcode, tyd_status status) {
    cr_assert(stage.entries > 0);
    EXPECT(last_entry()->opcode, opcode);
    EXPECT(opcode == NOTICE ? last_entry()->notice.reason : last_entry()->msg.status, status);
}

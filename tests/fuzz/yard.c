/* Builds the server, and plays its client. */
#include "yard.h"

#include <tickyard/tickyard.h>

#include "sim/state.h"

enum { OP_ERRAND = OP_ECHO + 1 };

typedef struct {
    void (*run)(tyd_ctx *ctx, void *user);
    void *user;
    bool *is_done;
} errand_order;

static tyd_status echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, msg->body);
}

static tyd_status run_errand(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const errand_order *order = msg->body.data;
    order->run(ctx, order->user);
    *order->is_done = true;
    return TYD_OK;
}

static const tyd_actor_def echo_actor = {
    .name = "echo",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_ECHO, .fn = echo, .from_client = true, .max_size = ECHO_SIZE_MAX}),
};

static const tyd_actor_def runner_actor = {
    .name = "runner",
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({.opcode = OP_ERRAND, .fn = run_errand, .size = sizeof(errand_order)}),
};

static const char page[] = {'h', 'i'};

static const tyd_module_def yard =
    TYD_MODULE_DEF(.name = "yard", .opcodes = TYD_OPCODES({OP_ECHO, OP_ERRAND}),
                   .actors = TYD_ACTORS(&echo_actor, &runner_actor),
                   .exports = TYD_EXPORTS(TYD_PAGE(PAGE_PATH, "text/plain", page)));

tyd_sim *yard_create(uint64_t seed, uint32_t cores, const tyd_module_def *first,
                     const tyd_module_def *second) {
    /* Low, so that short inputs reach them, and so that a server is quick to make. */
    static const tyd_limits limits = {.frame_bytes = FRAME_BYTES,
                                      .input_bytes = 512,
                                      .client_requests = 4,
                                      .names = 16,
                                      .persistent_actors = 16,
                                      .posts = 16,
                                      .awaits = 16};
    tyd_sim *sim = NULL;
    tyd_sim_def def = {.seed = seed, .cores = cores, .limits = &limits};
    CHECK(tyd_sim_create(&def, &sim, NULL) == TYD_OK);
    const tyd_module_def *modules[] = {&yard, first, second};
    for (size_t i = 0; i < COUNT_OF(modules) && modules[i]; i++) {
        CHECK(tyd_runtime_load(sim->runtime, &(tyd_load_def){.module = modules[i]}, NULL) ==
              TYD_OK);
    }
    return sim;
}

tyd_sim *yard_start(tyd_sim *sim) {
    CHECK(tyd_runtime_start(sim->runtime, NULL) == TYD_OK);
    return sim;
}

void yard_run(tyd_sim *sim, void (*errand)(tyd_ctx *ctx, void *user), void *user) {
    bool is_done = false;
    errand_order order = {errand, user, &is_done};
    tyd_actor runner = tyd_runtime_find(sim->runtime, "runner");
    CHECK(tyd_post(sim->runtime, runner, OP_ERRAND, TYD_BODY(order)) == TYD_OK);
    tyd_sim_advance(sim, 0);
    CHECK(is_done);
}

int64_t yard_metric(tyd_sim *sim, const char *name) {
    int64_t value = 0;
    CHECK(tyd_metric_read(sim->runtime, TYD_ALL_CORES, name, &value) == TYD_OK);
    return value;
}

static void write_in_pieces(tyd_sim *sim, tyd_sim_client *client, random_source *random,
                            tyd_bytes bytes) {
    size_t longest = (size_t)2 << random_below(random, 14);
    for (tyd_reader rest = tyd_reader_of(bytes); rest.left > 0;) {
        size_t size = 1 + random_below(random, MAX(longest, bytes.size / 16));
        tyd_status status = tyd_sim_write(client, tyd_read_bytes(&rest, MIN(size, rest.left)));
        CHECK(status == TYD_OK || status == TYD_STOPPED);
        if (rest.left > 0) tyd_sim_advance(sim, 0);
    }
}

conversation yard_talk(tyd_sim *sim, uint64_t seed, tyd_bytes opening, tyd_bytes rest) {
    random_source random = {.state = seed};
    tyd_sim_client *client = NULL;
    CHECK(tyd_sim_connect(sim, &client) == TYD_OK);
    write_in_pieces(sim, client, &random, opening);
    write_in_pieces(sim, client, &random, rest);
    tyd_sim_advance(sim, TYD_MS(500));
    const struct simulated_connection *line =
        sim->world.connections[sim->world.connection_count - 1];
    return (conversation){buffer_bytes(&line->to_client), line->server_has_closed};
}

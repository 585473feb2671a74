/* Broadcasts bursts to a group of clients. Each message is filled with its number. */
#include "net/crier.h"

#include <string.h>
#include <tickyard/tickyard.h>

static tyd_status join(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_status status = tyd_group_join(ctx, tyd_group_of(OP_NEWS, 0), msg->client);
    return status == TYD_OK ? tyd_reply(ctx, msg, TYD_NO_BODY) : status;
}

static tyd_status burst(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_status status = TYD_OK;
    for (int i = 0; i < BURST_SIZE && status == TYD_OK; i++) {
        char news[NEWS_SIZE];
        memset(news, i, sizeof news);
        status = tyd_group_broadcast(ctx, tyd_group_of(OP_NEWS, 0), OP_NEWS, TYD_BODY(news));
    }
    return status;
}

static const tyd_actor_def crier = {
    .name = "crier",
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({.opcode = OP_JOIN, .fn = join, .from_client = true},
                             {.opcode = OP_BURST, .fn = burst, .from_client = true}),
};

TYD_MODULE(.name = "crier", .opcodes = TYD_OPCODES({1000, 1099}), .actors = TYD_ACTORS(&crier));

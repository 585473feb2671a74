/* The echo module's echo, with each body decoded and encoded. */
#include <tickyard/tickyard.h>

#include "typed.tyd.h"

static tyd_status repeat(tyd_ctx *ctx, void *state, const Order *order, Order *reply) {
    *reply = *order;
    return TYD_OK;
}

static const tyd_actor_def echo_actor = {
    .name = "echo",
    .route = TYD_PER_CLIENT,
    .handlers = TYD_HANDLERS({ECHO_REPEAT(repeat), .from_client = true}),
};

TYD_MODULE(.name = "typed", .opcodes = TYD_OPCODES({100, 199}),
           .schemas = TYD_SCHEMAS(&typed_schema), .actors = TYD_ACTORS(&echo_actor));

/* The keep of 0.1's module, as it is if its author gives it a message and forgets `on_migrate`. */
#include <tickyard/tickyard.h>

#include "module.pb-c.h"

enum { OP_PAY = 7005, OP_DESCRIBE };

static tyd_status squander(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Keep *)tyd_saved(ctx))->gold = -1;
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static const tyd_actor_def keep = {
    .name = "keep",
    .is_persistent = true,
    .saved = &keep__descriptor,
    .handlers = TYD_HANDLERS({.opcode = OP_PAY, .fn = squander, .name = "pay"},
                             {.opcode = OP_DESCRIBE, .fn = squander}),
};

TYD_MODULE(.name = "veteran", .opcodes = TYD_OPCODES({7000, 7099}), .actors = TYD_ACTORS(&keep));

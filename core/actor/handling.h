/* Turns an envelope into a call of game code, on the core's own stack or on a fiber's. */
#pragma once

#include "actor/shard.h"

void handler_report_error(tyd_ctx *ctx, tyd_status status);

static ALWAYS_INLINE tyd_status handler_call(tyd_ctx *ctx, struct handler *handler, tyd_msg *msg) {
    context_enter(ctx, handler);
    ctx->msg = msg;
    msg->opcode = handler->opcode;
    counter_add(&ctx->shard->metrics.messages, 1);
    tyd_status status = handler->fn(ctx, actor_state(ctx->actor, handler), msg);
    if (UNLIKELY(status != TYD_OK)) handler_report_error(ctx, status);
    return status;
}

/* Handles and frees an envelope of any kind that a mailbox holds. */
void handle(tyd_ctx *ctx, struct envelope *envelope);

/* Whether the code that an envelope leads to is marked as awaiting. */
bool handling_awaits(const struct shard *shard, const struct actor *actor,
                     const struct envelope *envelope);

/* A fiber's whole life: each time that it is lent, it handles one message or runs the stop hooks.
 */
void handle_on_fiber(coroutine *own);

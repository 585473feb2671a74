/* Turns an envelope into a call of game code, on the core's own stack or on a fiber's. */
#pragma once

#include "scheduler/shard.h"

static inline void handler_count_error(const tyd_ctx *ctx) {
    counter_add(&ctx->shard->metrics.handler_errors, 1);
    counter_add(&ctx->shard->profile.handlers[ctx->handler - ctx->shard->handlers].errors, 1);
}

void handler_report_error(tyd_ctx *ctx, tyd_status status);

/* `shard` and `actor` are the context's, which the caller has at hand. */
static ALWAYS_INLINE tyd_status handler_call_untimed(struct shard *shard, tyd_ctx *ctx,
                                                     struct actor *actor, struct handler *handler,
                                                     tyd_msg *msg) {
    counter_add(&handler->calls, 1);
    ctx->handler = handler;
    ctx->msg = msg;
    msg->opcode = handler->opcode;
    activity_record(&shard->activity, actor->id, handler);
    counter_add(&shard->metrics.messages, 1);
    tyd_status status = handler->fn(ctx, actor_state(actor, handler), msg);
    if (UNLIKELY(status != TYD_OK)) handler_report_error(ctx, status);
    return status;
}

static ALWAYS_INLINE tyd_status handler_call(tyd_ctx *ctx, struct handler *handler, tyd_msg *msg) {
    if (UNLIKELY(handler->is_slow)) profile_mark(ctx->shard);
    return handler_call_untimed(ctx->shard, ctx, ctx->actor, handler, msg);
}

/* Handles and frees an envelope of any kind that a mailbox holds. */
void handle(tyd_ctx *ctx, struct envelope *envelope);

/* Whether the code that an envelope leads to is marked as awaiting. */
bool handling_awaits(const struct shard *shard, const struct actor *actor,
                     const struct envelope *envelope);

/* A fiber's whole life: each time that it is lent, it handles one message or runs the stop hooks.
 */
void handle_on_fiber(coroutine *own);

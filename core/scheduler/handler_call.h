/* Calls a handler, and counts that. */
#pragma once

#include "scheduler/late_parts.h"
#include "scheduler/profile.h"

static inline void handler_count_error(const tyd_ctx *ctx) {
    counter_add(&ctx->shard->metrics.handler_errors, 1);
    counter_add(&ctx->shard->profile->handlers[ctx->handler - ctx->shard->handlers].errors, 1);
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
    tyd_status status = handler->fn(ctx, actor_state(shard, actor, handler), msg);
    if (UNLIKELY(status != TYD_OK)) handler_report_error(ctx, status);
    return status;
}

static ALWAYS_INLINE tyd_status handler_call(tyd_ctx *ctx, struct handler *handler, tyd_msg *msg) {
    if (UNLIKELY(handler->is_slow)) profile_mark(ctx->shard);
    return handler_call_untimed(ctx->shard, ctx, ctx->actor, handler, msg);
}

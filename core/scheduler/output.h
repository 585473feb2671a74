/* What game code sends goes at once, or in a transaction, waits until that has committed. */
#pragma once

#include "scheduler/delivery.h"

struct output {
    struct envelope_list held;
    size_t bytes;
    struct envelope *request; /* that it may answer, or NULL */
    tyd_status doom;          /* what the transaction must end with, or TYD_OK */
};

static inline void output_hold(struct output *self, struct envelope *envelope) {
    self->bytes += envelope_bytes(envelope);
    envelopes_append(&self->held, envelope);
}

/* As dispatch_or_refuse. */
static inline tyd_status output_send(tyd_ctx *ctx, struct envelope *envelope) {
    if (UNLIKELY(ctx->output) && envelope)
        return ctx->shard->wiring->transaction.send(ctx, envelope);
    return dispatch_or_refuse(ctx->shard, envelope);
}

/* As dispatch. */
static inline void output_dispatch(tyd_ctx *ctx, struct envelope *envelope) {
    if (UNLIKELY(ctx->output)) {
        output_hold(ctx->output, envelope);
    } else {
        dispatch(ctx->shard, envelope);
    }
}

/* Notes something that the running code has begun, so that it can be ended if that is undone. */
static inline void output_note(tyd_ctx *ctx, struct envelope model) {
    struct envelope *note = pool_take(&ctx->shard->envelopes);
    if (!note) {
        ctx->output->doom = TYD_NO_MEMORY;
        return;
    }
    *note = model;
    output_hold(ctx->output, note);
}

/* For the runtime's code that runs game code, or acts for it. */
#pragma once

#include "scheduler/late_parts.h"

/* The catalog that the running code is from. */
static inline const struct catalog *context_catalog(const tyd_ctx *ctx) {
    return ctx->actor ? ctx->actor->type->catalog : ctx->shard->catalog;
}

/* The build that it is from. Older code may be the host of a module that has been loaded since. */
static inline struct build *context_build(const tyd_ctx *ctx) {
    const struct catalog *catalog = context_catalog(ctx);
    uint32_t index = ctx->handler->module->index;
    return (LIKELY(index < catalog->module_count) ? catalog : ctx->shard->catalog)->builds[index];
}

/* NULL unless the running code is a script's. */
static inline struct script *context_script(const tyd_ctx *ctx) {
    return context_build(ctx)->script;
}

/* Notes that a hook is about to run, or a handler to go on. */
static ALWAYS_INLINE void context_enter(tyd_ctx *ctx, struct handler *handler) {
    ctx->handler = handler;
    activity_record(&ctx->shard->activity, ctx->self, handler);
}

/* Notes that a part's hook is about to run, and returns the state for it. */
static inline void *context_enter_hook(tyd_ctx *ctx, const struct actor_part *part,
                                       hook_kind hook) {
    context_enter(ctx, &ctx->shard->handlers[part->hooks + hook]);
    counter_add(&ctx->handler->calls, 1);
    ctx->msg = NULL;
    return actor_state(ctx->shard, ctx->actor, ctx->handler);
}

/* The context for a module's own hook. */
tyd_ctx *context_for_module(struct shard *shard, const struct module *module, hook_kind hook);

/* Marks an envelope as the running code's. It may be NULL. */
static inline struct envelope *context_sign(const tyd_ctx *ctx, struct envelope *envelope) {
    if (!envelope) return NULL;
    envelope->from = ctx->self;
    envelope->is_patient = shard_is_stopping(ctx->shard);
    return envelope;
}

/* Keeps what one module has done in the running actor apart from what others have. */
static inline uint32_t context_scope(const tyd_ctx *ctx) {
    return (uint32_t)ctx->handler->part << ID_INDEX_BITS | id_index(ctx->self);
}

/* NULL, with a warning, if no module exports it. */
const struct work *context_find_work(tyd_ctx *ctx, const char *name);

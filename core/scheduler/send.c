/* One-way messages from game code. */
#include "scheduler/context.h"
#include "scheduler/output.h"

static NOINLINE tyd_status send_any(tyd_ctx *ctx, uint64_t to, uint16_t opcode, tyd_bytes body) {
    if (!body_is_valid(body)) return TYD_INVALID;
    struct envelope *envelope = envelope_with(ctx->shard, KIND_SEND, to, opcode, body);
    return output_send(ctx, context_sign(ctx, envelope));
}

static NOINLINE tyd_status learn_and_send(tyd_ctx *ctx, tyd_actor to, uint16_t opcode,
                                          tyd_bytes body) {
    struct shard *shard = ctx->shard;
    const struct actor *actor = actor_at(shard, id_index(to.bits));
    shard->dispatch_cache[opcode % DISPATCH_CACHE_SIZE] =
        dispatch_entry_of(shard->handlers, actor->type, opcode);
    return tyd_send(ctx, to, opcode, body);
}

/* The common case is spelled out, so that it makes no call and takes few jumps. */
tyd_status tyd_send(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body) {
    struct shard *shard = ctx->shard;
    bool fits_inside = LIKELY(body.size <= INLINE_BODY_MAX) && (LIKELY(body.data) || !body.size);
    struct actor *actor =
        LIKELY(fits_inside) && LIKELY(!ctx->output) ? actor_find(shard, to.bits) : NULL;
    if (UNLIKELY(!actor)) return send_any(ctx, to.bits, opcode, body);
    const struct dispatch_entry *way = &shard->dispatch_cache[opcode % DISPATCH_CACHE_SIZE];
    if (UNLIKELY(!dispatch_entry_is_for(way, actor->type, opcode)))
        return learn_and_send(ctx, to, opcode, body);
    if (UNLIKELY(!dispatch_entry_takes(way, body.size)) ||
        UNLIKELY(actor->flags & (ACTOR_STOPPING | ACTOR_HAS_PARKED)) ||
        UNLIKELY(actor->depth >= actor->type->mailbox) || UNLIKELY(!shard->envelopes.free))
        return send_any(ctx, to.bits, opcode, body);
    struct envelope *envelope = pool_take(&shard->envelopes);
    envelope_fill_inside(envelope, body);
    envelope->from = ctx->self;
    envelope->opcode = opcode;
    envelope->handler = way->handler;
    envelope->kind = KIND_SEND;
    mailbox_put(shard, actor, envelope);
    return TYD_OK;
}

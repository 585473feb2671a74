/* One-way messages from game code. */
#include "actor/delivery.h"
#include "actor/mailbox.h"

static NOINLINE tyd_status send_any(tyd_ctx *ctx, uint64_t to, uint16_t opcode, tyd_bytes body) {
    if (!body_is_valid(body)) return TYD_INVALID;
    struct envelope *envelope = envelope_with(ctx->shard, KIND_SEND, to, opcode, body);
    return dispatch_or_refuse(ctx->shard, context_sign(ctx, envelope));
}

/* The handler that an actor of this core can take the message for now, or NO_HANDLER. */
static ALWAYS_INLINE uint16_t willing_handler(const struct shard *shard, const struct actor *actor,
                                              uint16_t opcode, size_t size) {
    if (UNLIKELY(actor->flags & (ACTOR_STOPPING | ACTOR_HAS_PARKED))) return NO_HANDLER;
    if (UNLIKELY(mailbox_is_full(actor))) return NO_HANDLER;
    uint16_t handler = type_handler(actor->type, opcode);
    return LIKELY(handler_accepts(&shard->handlers[handler], size)) ? handler : NO_HANDLER;
}

/* The common case is spelled out, so that it makes no call and takes few jumps. */
tyd_status tyd_send(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body) {
    struct shard *shard = ctx->shard;
    bool fits_inside = LIKELY(body.size <= INLINE_BODY_MAX) && (LIKELY(body.data) || !body.size);
    struct actor *actor = LIKELY(fits_inside) ? roster_find(&shard->roster, to.bits) : NULL;
    uint16_t handler =
        LIKELY(actor) ? willing_handler(shard, actor, opcode, body.size) : NO_HANDLER;
    if (UNLIKELY(handler == NO_HANDLER) || UNLIKELY(!shard->envelopes.free)) {
        return send_any(ctx, to.bits, opcode, body);
    }
    struct envelope *envelope = pool_take(&shard->envelopes);
    envelope_fill_inside(envelope, body);
    envelope->from = ctx->self;
    envelope->opcode = opcode;
    envelope->handler = handler;
    envelope->kind = KIND_SEND;
    mailbox_put(shard, actor, envelope);
    return TYD_OK;
}

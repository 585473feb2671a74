/* One-way messages from game code, to actors and to clients. */
#include <tickyard/client.h>

#include "actor/delivery.h"
#include "actor/mailbox.h"

static NOINLINE tyd_status send_any(tyd_ctx *ctx, envelope_kind kind, uint64_t to, uint16_t opcode,
                                    tyd_bytes body) {
    if (!body_is_valid(body)) return TYD_INVALID;
    struct envelope *envelope = envelope_with(ctx->shard, kind, to, opcode, body);
    return dispatch_or_refuse(ctx->shard, context_sign(ctx, envelope));
}

/* The actor, if it is on this core and can take the message now. */
static ALWAYS_INLINE struct actor *local_receiver(struct shard *shard, tyd_actor to,
                                                  uint16_t opcode, size_t size, uint16_t *handler) {
    if (address_core(to.bits) != shard->core) return NULL;
    struct actor *actor = roster_find(&shard->roster, to.bits);
    if (!actor || actor->flags & (ACTOR_STOPPING | ACTOR_HAS_PARKED) || mailbox_is_full(actor)) {
        return NULL;
    }
    *handler = type_handler(actor->type, opcode);
    return handler_accepts(&shard->handlers[*handler], size) ? actor : NULL;
}

/* The common case is spelled out, so that it makes no call and saves no register. */
tyd_status tyd_send(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body) {
    struct shard *shard = ctx->shard;
    uint16_t handler;
    struct actor *actor = local_receiver(shard, to, opcode, body.size, &handler);
    bool fits_inside = body.size <= INLINE_BODY_MAX && (body.data || body.size == 0);
    if (UNLIKELY(!actor || !fits_inside || !shard->envelopes.free)) {
        return send_any(ctx, KIND_SEND, to.bits, opcode, body);
    }
    struct envelope *envelope = pool_take(&shard->envelopes);
    envelope_fill_inside(envelope, body);
    envelope->to = to.bits;
    envelope->from = ctx->self;
    envelope->opcode = opcode;
    envelope->handler = handler;
    envelope->kind = KIND_SEND;
    mailbox_put(shard, actor, envelope);
    return TYD_OK;
}

tyd_status tyd_client_push(tyd_ctx *ctx, tyd_client client, uint16_t opcode, tyd_bytes body) {
    return send_any(ctx, KIND_PUSH, client.bits, opcode, body);
}

tyd_status tyd_client_bind(tyd_ctx *ctx, tyd_client client, const char *type_name,
                           tyd_actor actor) {
    struct commons *commons = ctx->shard->commons;
    const struct actor_type *type = catalog_find_type(&commons->catalog, type_name);
    if (!type || type->def.route != TYD_BOUND || address_core(actor.bits) >= commons->core_count) {
        return TYD_INVALID;
    }
    struct envelope *envelope = envelope_new(ctx->shard, KIND_BIND, client.bits);
    if (envelope) {
        envelope->from = ctx->self;
        envelope->token = actor.bits;
        envelope->handler = type->index;
    }
    return dispatch_or_refuse(ctx->shard, envelope);
}

/* The things that a handler can wait for. */
#include "request/await.h"

#include "request/drains.h"
#include "request/waits.h"
#include "scheduler/delivery.h"

static tyd_status sleep_for(tyd_ctx *ctx, tyd_duration duration) {
    TYD_TRY(wait_begin(ctx, WAIT_FOR_TIME, duration));
    return wait_for_outcome(ctx->fiber);
}

tyd_status tyd_sleep(tyd_ctx *ctx, tyd_duration duration) {
    duration = MAX(duration, TYD_NEXT_TICK);
    TYD_TRY(wait_prepare(ctx, WAIT_FOR_TIME, &duration));
    return sleep_for(ctx, duration);
}

/* Nothing tells a core when credit comes back, so it looks again on each tick. Takes the time that
 * this lasts from `*timeout`. */
static NOINLINE tyd_status wait_for_credit(tyd_ctx *ctx, uint64_t to, tyd_duration *timeout) {
    struct shard *shard = ctx->shard;
    if (*timeout < 0) return TYD_OK;
    if (*timeout == 0) *timeout = shard_limits(shard)->request_timeout;
    while (delivery_check_way(shard, to, false) == TYD_FULL) {
        tyd_time began = shard_now(shard);
        TYD_TRY(sleep_for(ctx, TYD_NEXT_TICK));
        if (*timeout != TYD_FOREVER) *timeout -= shard_now(shard) - began;
        if (*timeout <= 0) return TYD_TIMEOUT;
    }
    return TYD_OK;
}

/* The common case of a call: an actor of this core that has room, and waits for nothing. */
static ALWAYS_INLINE bool deliver_quickly(tyd_ctx *ctx, struct envelope *call) {
    struct shard *shard = ctx->shard;
    struct actor *actor = call->size <= INLINE_BODY_MAX ? actor_find(shard, call->to) : NULL;
    if (!actor || actor == ctx->actor ||
        actor->flags & (ACTOR_STOPPING | ACTOR_HAS_PARKED | ACTOR_HELD) ||
        mailbox_is_half_full(shard, actor))
        return false;
    struct dispatch_entry *way = &shard->dispatch_cache[call->opcode % DISPATCH_CACHE_SIZE];
    if (!dispatch_entry_is_for(way, actor->type, call->opcode))
        *way = dispatch_entry_of(shard->handlers, actor->type, call->opcode);
    if (!dispatch_entry_takes(way, call->size)) return false;
    call->handler = way->handler;
    mailbox_put(shard, actor, call);
    return true;
}

static ALWAYS_INLINE tyd_status exchange(tyd_ctx *ctx, envelope_kind kind, tyd_actor to,
                                         uint16_t opcode, tyd_bytes body, tyd_duration timeout,
                                         tyd_bytes *reply, bool is_in_transaction) {
    struct shard *shard = ctx->shard;
    bool is_local = id_is_here(shard, to.bits);
    tyd_status status = body_is_valid(body) ? TYD_OK : TYD_INVALID;
    if (status == TYD_OK && !is_local) status = wait_for_credit(ctx, to.bits, &timeout);
    bool is_for_member = kind == KIND_INNER_CALL || kind == KIND_TAKE_BACK;
    if (status == TYD_OK)
        status = wait_begin(ctx, is_for_member ? WAIT_FOR_MEMBER : WAIT_FOR_ACTOR, timeout);
    if (UNLIKELY(status != TYD_OK)) {
        if (reply) *reply = TYD_NO_BODY;
        return status;
    }

    struct fiber *fiber = ctx->fiber;
    if (is_in_transaction) fiber->wait.token |= WAIT_IS_IN_TRANSACTION;
    if (is_for_member) fiber->wait.token = actor_extras(shard, ctx->actor)->transaction;
    struct envelope *envelope = envelope_with(shard, kind, to.bits, opcode, body);
    if (envelope) {
        envelope->from = ctx->self;
        envelope->token = fiber->wait.token;
        envelope->is_patient = true;
        envelope->tier = (uint8_t)MIN(fiber->tier + 1, TIERS - 1);
        if (is_for_member && actor_extras(shard, ctx->actor)->is_far_member)
            envelope->tier |= TIER_IS_FAR;
    }
    if (kind != KIND_CALL || !envelope || !deliver_quickly(ctx, envelope))
        status = dispatch_or_refuse(shard, envelope);
    if (UNLIKELY(status != TYD_OK)) wait_end(shard, fiber, status);
    if (fiber->wait.kind != WAIT_NONE) {
        fiber->wait.target = to.bits;
        fiber->wait.sent = kind;
        /* On another core there may be room, which it gets whatever the actor is doing. */
        fiber->wait.is_blocked = is_local || kind != KIND_SEND_WAITING;
    }
    return wait_for_reply(fiber, reply);
}

NOINLINE tyd_status await_exchange(tyd_ctx *ctx, struct exchange asked) {
    return exchange(ctx, asked.kind, (tyd_actor){asked.to}, asked.opcode, asked.body, asked.timeout,
                    asked.reply, ctx->output != NULL);
}

static NOINLINE tyd_status exchange_in_any_case(tyd_ctx *ctx, struct exchange asked) {
    return (ctx->output ? ctx->shard->wiring->transaction.exchange : await_exchange)(ctx, asked);
}

FLATTEN tyd_status tyd_call_within(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body,
                                   tyd_duration timeout, tyd_bytes *reply) {
    if (UNLIKELY(ctx->output))
        return exchange_in_any_case(
            ctx, (struct exchange){KIND_CALL, opcode, to.bits, body, timeout, reply});
    return exchange(ctx, KIND_CALL, to, opcode, body, timeout, reply, false);
}

tyd_status tyd_send_waiting(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, tyd_bytes body,
                            tyd_duration timeout) {
    return exchange_in_any_case(
        ctx, (struct exchange){KIND_SEND_WAITING, opcode, to.bits, body, timeout, NULL});
}

tyd_status tyd_drain(tyd_ctx *ctx, tyd_actor actor, tyd_duration timeout) {
    return exchange_in_any_case(
        ctx, (struct exchange){KIND_DRAIN, .to = actor.bits, .timeout = timeout});
}

tyd_status tyd_drain_all(tyd_ctx *ctx, tyd_duration timeout) {
    TYD_TRY(wait_prepare(ctx, WAIT_FOR_ALL, &timeout));
    TYD_TRY(wait_begin(ctx, WAIT_FOR_ALL, timeout));
    struct fiber *fiber = ctx->fiber;
    ctx->shard->requests->drainers++;
    const struct envelope *request = ctx->request;
    if (request &&
        (request->kind == KIND_INNER_CALL || (request->kind == KIND_CALL && !ctx->is_answered))) {
        wait_end(ctx->shard, fiber, TYD_DEADLOCK); /* its caller's handler is under way */
        return TYD_DEADLOCK;
    }
    fiber->wait.drain = drains_ask_all(ctx->shard);
    return wait_for_outcome(fiber);
}

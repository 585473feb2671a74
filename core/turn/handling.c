/* Handles each kind of envelope. */
#include "turn/handling.h"

#include "event/gaps.h"
#include "lifecycle/stop.h"
#include "persist/idle.h"
#include "persist/members.h"
#include "reload/actor_switch.h"
#include "reload/refit.h"
#include "request/answers.h"
#include "request/requests.h"
#include "scheduler/again.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"
#include "scheduler/fiber.h"
#include "scheduler/handler_call.h"
#include "timer/firing.h"
#include "turn/start_and_end.h"
#include "turn/whole.h"

static ALWAYS_INLINE void call(tyd_ctx *ctx, uint16_t index, tyd_msg *msg) {
    struct handler *handler = &ctx->shard->handlers[index];
    if (UNLIKELY(handler->is_persistent)) {
        whole_call(ctx, index, msg);
    } else if (index != NO_HANDLER) {
        handler_call(ctx, handler, msg);
    }
}

static void handle_message(tyd_ctx *ctx, const struct envelope *envelope) {
    tyd_msg msg = {.body = envelope_body(envelope), .sender = {envelope->from}};
    if (envelope->kind == KIND_EVENT) {
        msg.tag = envelope->token;
        msg.event = envelope->opcode;
    }
    call(ctx, envelope->handler, &msg);
}

static void handle_request(tyd_ctx *ctx, struct envelope *envelope) {
    tyd_msg msg = {.body = envelope_body(envelope)};
    if (envelope->kind != KIND_POSTED_ASK)
        *(envelope->kind == KIND_FRAME ? &msg.client.bits : &msg.sender.bits) = envelope->from;
    struct handler *handler = &ctx->shard->handlers[envelope->handler];
    if (handler->is_persistent) {
        whole_request(ctx, envelope, &msg);
        return;
    }
    ctx->request = envelope->token ? envelope : NULL;
    ctx->is_answered = false;
    tyd_status status = handler_call(ctx, handler, &msg);
    ctx->request = NULL;
    if (UNLIKELY(is_unwinding(ctx, status))) status = TYD_STOPPED;
    request_finish(ctx->shard, envelope, status, ctx->is_answered);
}

static void handle_inner_call(tyd_ctx *ctx, struct envelope *envelope) {
    struct record *record = record_of(ctx);
    idle_note_use(ctx->shard, record);
    member_serve(ctx, record, envelope,
                 &(tyd_msg){envelope_body(envelope), .sender = {envelope->from}});
}

static void handle_again(tyd_ctx *ctx, const struct envelope *envelope) {
    tyd_msg msg = again_message(envelope);
    call(ctx, envelope->handler, &msg);
}

static void handle_reply(tyd_ctx *ctx, const struct envelope *envelope) {
    tyd_msg msg = {.body = envelope_body(envelope), .status = envelope->status};
    call(ctx, request_conclude(ctx->shard, (tyd_timer){envelope->token}, &msg), &msg);
}

static void handle_timer(tyd_ctx *ctx, struct envelope *envelope) {
    struct actor_timer *own = actor_timer_due(ctx->shard, envelope);
    if (UNLIKELY(!own)) return;
    if (UNLIKELY(timer_is_internal(own))) {
        counter_add(&ctx->shard->metrics.request_timeouts, 1);
        envelope->status = TYD_TIMEOUT;
        handle_reply(ctx, envelope);
        return;
    }
    alignas(max_align_t) char body[TYD_TIMER_BODY_MAX];
    tyd_msg msg = {0};
    call(ctx, actor_timer_take(ctx->shard, own, envelope, &msg, body), &msg);
}

/* Nothing records which module sent what, so each that has a hook is told. */
static void handle_notice(tyd_ctx *ctx, const struct envelope *envelope) {
    const struct actor_type *type = ctx->actor->type;
    actor_extras(ctx->shard, ctx->actor)->notice = NULL;
    tyd_notice notice = {.to = {envelope->from},
                         .count = envelope->token,
                         .reason = envelope->status,
                         .opcode = envelope->opcode};
    for (const struct actor_part *part = type->parts; part < type->parts + type->part_count;
         part++) {
        if (!part->def.on_undelivered) continue;
        part->def.on_undelivered(ctx, context_enter_hook(ctx, part, HOOK_UNDELIVERED), &notice);
    }
}

static void handle_with_hooks(tyd_ctx *ctx, const struct envelope *envelope) {
    whole_begin_hooks(ctx);
    (envelope->kind == KIND_NOTICE ? handle_notice : gap_tell)(ctx, envelope);
    whole_end_hooks(ctx, ctx->actor->failure);
}

/* It may pause next, and would then hold the old code until its next message. */
static void handle_refit(tyd_ctx *ctx) {
    refit_run(ctx);
    if (!ctx->fiber && actor_is_outdated(ctx->shard, ctx->actor))
        actor_switch(ctx->shard, ctx->actor);
}

void handle(tyd_ctx *ctx, struct envelope *envelope) {
    switch (envelope->kind) {
    case KIND_POSTED_ASK:
    case KIND_ASK:
    case KIND_CALL:
    case KIND_FRAME: handle_request(ctx, envelope); return;
    case KIND_MAIL: whole_mail(ctx, envelope); return;
    case KIND_INNER_CALL: handle_inner_call(ctx, envelope); return;
    case KIND_START: actor_start(ctx, envelope); return;
    case KIND_SEND:
    case KIND_POST:
    case KIND_EVENT: handle_message(ctx, envelope); break;
    case KIND_REPLY: handle_reply(ctx, envelope); break;
    case KIND_TIMER: handle_timer(ctx, envelope); break;
    case KIND_AGAIN: handle_again(ctx, envelope); break;
    case KIND_NOTICE:
    case KIND_GAP: handle_with_hooks(ctx, envelope); break;
    case KIND_WAKE: break;
    case KIND_REFIT: handle_refit(ctx); break;
    case KIND_RETIRE: actor_take_retirement(ctx->shard, ctx->actor, envelope); break;
    default: check_failed(__FILE__, __LINE__, "a mailbox holds no other kind");
    }
    envelope_free(ctx->shard, envelope);
}

static bool start_awaits(tyd_ctx *ctx, struct envelope *start) {
    const struct actor_type *type = ctx->actor->type;
    bool awaits = type->def.is_persistent;
    ctx->start = start;
    for (size_t i = 0; i < type->part_count && type->hook_awaits[HOOK_START] && !awaits; i++) {
        const struct actor_part *part = &type->parts[i];
        if (!part->def.on_start || !part->def.start_awaits) continue;
        context_enter(ctx, &ctx->shard->handlers[part->hooks + HOOK_START]);
        awaits = !part->def.start_needs_stack || part->def.start_needs_stack(ctx);
    }
    ctx->start = NULL;
    return awaits;
}

bool handling_awaits(tyd_ctx *ctx, struct envelope *envelope) {
    const struct shard *shard = ctx->shard;
    if (kind_is_counted(envelope->kind)) return shard->handlers[envelope->handler].awaits;
    if (envelope->kind == KIND_START) return start_awaits(ctx, envelope);
    if (envelope->kind == KIND_REFIT) return true;
    if (envelope->kind == KIND_TIMER && envelope->handler != NO_HANDLER &&
        !shard->handlers[envelope->handler].awaits)
        return false;
    bool is_timed = envelope->kind == KIND_TIMER || envelope->kind == KIND_REPLY;
    return is_timed && shard->handlers[actor_timer_handler(shard, envelope)].awaits;
}

static ALWAYS_INLINE void do_one_task(struct fiber *fiber) {
    tyd_ctx *ctx = &fiber->ctx;
    /* A member ends only once its transaction has. */
    fiber->runs_stop_hooks =
        ctx->actor->flags & ACTOR_ENDING && !actor_extras(ctx->shard, ctx->actor)->joined_by;
    if (UNLIKELY(fiber->runs_stop_hooks)) {
        actor_run_stop_hooks(ctx);
        return;
    }
    if (UNLIKELY(!ctx->actor->mailbox.first)) return; /* a reload has refused what it had */
    fiber->envelope = delivery_take(ctx->shard, ctx->actor);
    handle(ctx, fiber->envelope);
    fiber->envelope = NULL;
}

void handle_on_fiber(coroutine *own) {
    struct fiber *fiber = CONTAINER_OF(own, struct fiber, coroutine);
    for (;;) {
        do_one_task(fiber);
        fiber->is_finished = true;
        coroutine_yield(own);
    }
}

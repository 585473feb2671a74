/* Gives ready actors their turns, and calls the handler of each message. */
#include "actor/run.h"

#include <inttypes.h>

#include "actor/life.h"
#include "actor/links.h"
#include "actor/mailbox.h"
#include "actor/requests.h"
#include "actor/timers.h"

enum { MESSAGES_PER_STEP = 4096, CLOCK_STRIDE_MAX = 128 };
#define TIME_PER_STEP TYD_US(250)
#define TIME_PER_STRIDE TYD_US(50)

static NOINLINE void report_error(tyd_ctx *ctx, uint16_t opcode, tyd_status status) {
    counter_add(&ctx->shard->metrics.handler_errors, 1);
    shard_warn(ctx->shard, ctx->module, "%s %" PRIu64 " failed on opcode %u, with status %d: %s",
               ctx->actor->type->def.name, ctx->self, opcode, status, tyd_status_text(status));
}

static ALWAYS_INLINE tyd_status call_handler(tyd_ctx *ctx, uint16_t index, tyd_msg *msg) {
    struct handler *handler = ctx->shard->last_handler = &ctx->shard->handlers[index];
    ctx->module = handler->module;
    ctx->msg = msg;
    msg->opcode = handler->opcode;
    counter_add(&ctx->shard->metrics.messages, 1);
    tyd_status status = handler->fn(ctx, ctx->actor->state, msg);
    if (UNLIKELY(status != TYD_OK)) report_error(ctx, msg->opcode, status);
    return status;
}

static void handle_request(tyd_ctx *ctx, struct envelope *envelope) {
    tyd_msg msg = {.body = envelope_body(envelope)};
    *(envelope->kind == KIND_ASK ? &msg.sender.bits : &msg.client.bits) = envelope->from;
    ctx->request = envelope->token ? envelope : NULL;
    ctx->is_answered = false;
    tyd_status status = call_handler(ctx, envelope->handler, &msg);
    ctx->request = NULL;
    request_finish(ctx->shard, envelope, status, ctx->is_answered);
}

static void handle_reply(tyd_ctx *ctx, const struct envelope *envelope) {
    tyd_msg msg = {.body = envelope_body(envelope), .status = envelope->status};
    call_handler(ctx, request_conclude(ctx->shard, (tyd_timer){envelope->token}, &msg), &msg);
}

static void handle_timer(tyd_ctx *ctx, struct envelope *envelope) {
    alignas(max_align_t) char body[TYD_TIMER_BODY_MAX];
    tyd_msg msg = {0};
    uint16_t handler = actor_timer_take(ctx->shard, envelope, &msg, body);
    if (handler != NO_HANDLER) call_handler(ctx, handler, &msg);
}

static void handle_notice(tyd_ctx *ctx, const struct envelope *envelope) {
    struct actor *actor = ctx->actor;
    actor_extras(ctx->shard, actor)->notice = NULL;
    tyd_notice notice = {.to = {envelope->from},
                         .count = envelope->token,
                         .reason = envelope->status,
                         .opcode = envelope->opcode};
    ctx->module = actor->type->module;
    actor->type->def.on_undelivered(ctx, actor->state, &notice);
}

static NOINLINE void handle_other(tyd_ctx *ctx, struct envelope *envelope) {
    switch (envelope->kind) {
    case KIND_ASK:
    case KIND_FRAME: handle_request(ctx, envelope); return;
    case KIND_START: life_start(ctx, envelope); return;
    case KIND_REPLY: handle_reply(ctx, envelope); break;
    case KIND_TIMER: handle_timer(ctx, envelope); break;
    case KIND_NOTICE: handle_notice(ctx, envelope); break;
    case KIND_RETIRE: life_stop(ctx->shard, ctx->actor); break;
    default: check_failed(__FILE__, __LINE__, "a mailbox holds no other kind");
    }
    envelope_free(ctx->shard, envelope);
}

static ALWAYS_INLINE void handle(struct shard *shard, tyd_ctx *ctx, struct envelope *envelope) {
    if (UNLIKELY(envelope->kind != KIND_SEND && envelope->kind != KIND_POST)) {
        handle_other(ctx, envelope);
        return;
    }
    tyd_msg msg = {.body = envelope_body(envelope), .sender = {envelope->from}};
    call_handler(ctx, envelope->handler, &msg);
    envelope_free(shard, envelope);
}

/* Reads the clock, as seldom as the handlers' speed allows, and lets other cores see what has been
 * sent so far. Returns the messages until next time, or 0 if the step is over.
 *
 * The last handler takes the blame for a slow stride. The more of it was that handler's, the
 * likelier that is to be right, and if it is wrong, the handler's next call clears it. */
static NOINLINE uint32_t checkpoint(struct shard *shard, tyd_time began, uint32_t *handled,
                                    uint32_t stride_left) {
    links_flush(shard);
    tyd_time before = shard_now(shard);
    shard_read_clock(shard);
    *handled += shard->clock_stride - stride_left;
    bool is_slow = shard->last_handler->is_slow = shard_now(shard) - before > TIME_PER_STRIDE;
    shard->clock_stride = is_slow ? MAX(shard->clock_stride / 8, 1)
                                  : MIN(shard->clock_stride * 4, (uint32_t)CLOCK_STRIDE_MAX);
    bool is_over = *handled >= MESSAGES_PER_STEP || shard_now(shard) - began >= TIME_PER_STEP;
    return is_over ? 0 : shard->clock_stride;
}

static ALWAYS_INLINE void enter(tyd_ctx *ctx, struct actor *actor) {
    ctx->actor = actor;
    ctx->self = actor->id;
}

void shard_run(struct shard *shard) {
    tyd_ctx *ctx = &shard->ctx;
    const int64_t turn = shard_limits(shard)->turn;
    const tyd_time began = shard_now(shard);
    uint32_t handled = 0;
    if (!shard->is_behind) shard->clock_stride = 1; /* nothing is known of the work to come */
    uint32_t stride = shard->clock_stride;

    for (struct actor *actor; stride > 0 && (actor = shard->first_ready);) {
        shard->first_ready = actor->next;
        enter(ctx, actor);
        if (UNLIKELY(actor->depth > counter_get(&shard->metrics.mailbox_peak))) {
            counter_set(&shard->metrics.mailbox_peak, actor->depth);
        }

        int64_t left = turn;
        while (LIKELY(!(actor->flags & ACTOR_STOPPING))) {
            if (!actor->mailbox.first) {
                actor->flags &= ~(uint32_t)ACTOR_SCHEDULED;
                break;
            }
            if (UNLIKELY(left == 0 || stride == 0)) {
                counter_add(&shard->metrics.turns_cut, left == 0);
                ready_append(shard, actor);
                break;
            }
            handle(shard, ctx, mailbox_take(shard, actor));
            left--;
            if (UNLIKELY(--stride == 0 || shard->last_handler->is_slow)) {
                stride = checkpoint(shard, began, &handled, stride);
            }
        }
        if (UNLIKELY(actor->flags & ACTOR_STOPPING)) {
            life_end(ctx);
            if (stride > 0 && --stride == 0) stride = checkpoint(shard, began, &handled, 0);
        }
    }
    shard->is_behind = shard->first_ready != NULL;
}

tyd_status shard_start_actor(struct shard *shard, struct actor *actor) {
    if (actor->flags & (ACTOR_STARTED | ACTOR_STOPPING)) return TYD_OK;
    enter(&shard->ctx, actor);
    return life_start(&shard->ctx, mailbox_take(shard, actor));
}

tyd_ctx *shard_module_context(struct shard *shard, const struct module *module) {
    shard->ctx = (tyd_ctx){.shard = shard, .module = module};
    return &shard->ctx;
}

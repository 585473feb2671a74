/* Asks and answers requests. */
#include "request/requests.h"

#include "request/waits.h"
#include "scheduler/context.h"
#include "scheduler/output.h"

tyd_status request_open(tyd_ctx *ctx, uint16_t reply_opcode, tyd_duration timeout,
                        struct actor_timer **deadline, tyd_timer *id) {
    if (!ctx->actor || timeout < 0) return TYD_INVALID;
    uint16_t handler = type_handler(ctx->actor->type, reply_opcode);
    if (handler == NO_HANDLER) return TYD_UNKNOWN_OPCODE;
    struct shard *shard = ctx->shard;
    if (requests_are_full(shard)) return TYD_LIMIT;

    tyd_duration after = timeout ? timeout : shard_limits(shard)->request_timeout;
    *deadline = actor_timer_start_internal(shard, ctx->actor, ROLE_DEADLINE, after, id);
    if (!*deadline) return TYD_NO_MEMORY;
    (*deadline)->handler = handler;
    return TYD_OK;
}

tyd_status tyd_ask(tyd_ctx *ctx, const tyd_ask_def *def) {
    if (!def || !body_is_valid(def->body)) return TYD_INVALID;
    struct actor_timer *deadline;
    tyd_timer id;
    TYD_TRY(request_open(ctx, def->reply_opcode, def->timeout, &deadline, &id));
    deadline->request.asked = def->to.bits;
    deadline->request.tag = def->tag;

    struct shard *shard = ctx->shard;
    struct envelope *request = envelope_with(shard, KIND_ASK, def->to.bits, def->opcode, def->body);
    if (request) request->token = id.bits;
    tyd_status status = output_send(ctx, context_sign(ctx, request));
    if (status != TYD_OK) actor_timer_end(shard, deadline, handle_index(id.bits));
    return status;
}

void answer_send(struct shard *shard, struct envelope *answer) {
    struct actor *caller = answer->kind == KIND_RETURN ? actor_find(shard, answer->to) : NULL;
    if (!caller || waits_receive_return(shard, caller, answer) != TYD_OK) dispatch(shard, answer);
}

tyd_status request_receive_reply(struct shard *shard, struct actor *asker, struct envelope *reply) {
    struct timer *deadline = timers_find(&shard->timers->all, (tyd_timer){reply->token});
    if (deadline && deadline->role == ROLE_JOB_DEADLINE)
        request_forget_job((struct actor_timer *)deadline);
    if (asker->flags & ACTOR_STOPPING) return TYD_NOT_FOUND;
    /* A deadline that has passed has ended nothing until the asker handles it. */
    if (!deadline || deadline->state == TIMER_PAUSED) return TYD_TIMEOUT;
    timers_pause(&shard->timers->all, deadline);
    mailbox_put(shard, asker, reply);
    return TYD_OK;
}

uint16_t request_conclude(struct shard *shard, tyd_timer id, tyd_msg *msg) {
    struct actor_timer *deadline = actor_timer_find(shard, id);
    if (!deadline) return NO_HANDLER;
    uint16_t handler = deadline->handler;
    msg->sender.bits = deadline->base.role == ROLE_JOB_DEADLINE ? 0 : deadline->request.asked;
    msg->tag = deadline->request.tag;
    actor_timer_end(shard, deadline, handle_index(id.bits));
    outcome_check_size(&shard->handlers[handler], msg);
    return handler;
}

static ALWAYS_INLINE tyd_status respond(tyd_ctx *ctx, const tyd_msg *msg, tyd_status outcome,
                                        tyd_bytes body) {
    if (!msg || msg != ctx->msg || !body_is_valid(body)) return TYD_INVALID;
    if (!ctx->request) return TYD_OK;
    if (ctx->is_answered) return TYD_INVALID;
    struct shard *shard = ctx->shard;
    struct envelope *answer = answer_new(shard, ctx->request);
    if (!answer) return TYD_NO_MEMORY;
    if (!envelope_set_body(&shard->heap, answer, body)) {
        envelope_free(shard, answer);
        return TYD_NO_MEMORY;
    }
    ctx->is_answered = true;
    answer->status = status_on_wire(outcome);
    if (ctx->output) {
        output_hold(ctx->output, answer);
    } else {
        answer_send(shard, answer);
    }
    return TYD_OK;
}

FLATTEN tyd_status tyd_reply(tyd_ctx *ctx, const tyd_msg *msg, tyd_bytes body) {
    return respond(ctx, msg, TYD_OK, body);
}

tyd_status tyd_reply_status(tyd_ctx *ctx, const tyd_msg *msg, tyd_status status) {
    return respond(ctx, msg, status, TYD_NO_BODY);
}

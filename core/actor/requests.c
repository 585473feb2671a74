/* Asks, answers and keeps requests. */
#include "actor/requests.h"

#include "actor/delivery.h"
#include "actor/mailbox.h"
#include "actor/timers.h"
#include "base/sized.h"

static bool has_room_for_request(struct shard *shard) {
    metrics *figures = &shard->metrics;
    return !limit_is_hit(&figures->requests, shard_limits(shard)->requests,
                         &figures->limit_requests);
}

tyd_status request_open(tyd_ctx *ctx, uint16_t reply_opcode, tyd_duration timeout,
                        struct actor_timer **deadline, tyd_timer *id) {
    if (!ctx->actor || timeout < 0) return TYD_INVALID;
    uint16_t handler = type_handler(ctx->actor->type, reply_opcode);
    if (handler == NO_HANDLER) return TYD_UNKNOWN_OPCODE;
    struct shard *shard = ctx->shard;
    if (!has_room_for_request(shard)) return TYD_LIMIT;

    uint32_t index;
    timer_step step = {.after = timeout ? timeout : shard_limits(shard)->request_timeout};
    struct timer *item = timers_start(&shard->timers, &step, true, &index);
    if (!item) return TYD_NO_MEMORY;
    item->role = ROLE_DEADLINE;
    *deadline = actor_timer_adopt(shard, ctx->actor, item, index);
    (*deadline)->handler = handler;
    *id = timers_id(&shard->timers, item, index);
    counter_add(&shard->metrics.requests, 1);
    return TYD_OK;
}

tyd_status tyd_ask_sized(tyd_ctx *ctx, const tyd_ask_def *given, size_t def_size) {
    tyd_ask_def spare;
    const tyd_ask_def *def = sized_view(&spare, sizeof spare, given, def_size);
    if (!def) return sized_failure(given);
    if (!body_is_valid(def->body)) return TYD_INVALID;
    struct actor_timer *deadline;
    tyd_timer id;
    tyd_status status = request_open(ctx, def->reply_opcode, def->timeout, &deadline, &id);
    if (status != TYD_OK) return status;
    deadline->request.asked = def->to.bits;
    deadline->request.tag = def->tag;

    struct shard *shard = ctx->shard;
    struct envelope *request = envelope_with(shard, KIND_ASK, def->to.bits, def->opcode, def->body);
    if (request) {
        request->from = ctx->self;
        request->token = id.bits;
    }
    status = dispatch_or_refuse(shard, request);
    if (status != TYD_OK) actor_timer_end(shard, deadline, handle_index(id.bits));
    return status;
}

void request_forget_job(struct shard *shard, tyd_timer id) {
    struct actor_timer *deadline = actor_timer_find(shard, id);
    deadline->base.role = ROLE_DEADLINE;
    deadline->request.asked = 0;
}

tyd_status request_receive_reply(struct shard *shard, struct actor *asker, struct envelope *reply) {
    struct timer *deadline = timers_find(&shard->timers, (tyd_timer){reply->token});
    if (!deadline || deadline->state != TIMER_ARMED) return TYD_TIMEOUT;
    timers_pause(&shard->timers, deadline);
    mailbox_put(shard, asker, reply);
    return TYD_OK;
}

uint16_t request_conclude(struct shard *shard, tyd_timer id, tyd_msg *msg) {
    struct actor_timer *deadline = actor_timer_find(shard, id);
    uint16_t handler = deadline->handler;
    msg->sender.bits = deadline->base.role == ROLE_DEADLINE ? deadline->request.asked : 0;
    msg->tag = deadline->request.tag;
    actor_timer_end(shard, deadline, handle_index(id.bits));
    outcome_check_size(&shard->handlers[handler], msg);
    return handler;
}

/* The envelope of a request's answer, with success and no body. */
static struct envelope answer_to(const struct envelope *request) {
    return (struct envelope){
        .kind = request->kind == KIND_ASK ? KIND_REPLY : KIND_RESPONSE,
        .to = request->from,
        .from = request->to,
        .token = request->token,
        .opcode = request->opcode,
    };
}

void request_finish(struct shard *shard, struct envelope *request, tyd_status status,
                    bool is_answered) {
    if (request->kind == KIND_ASK && is_answered) {
        envelope_free(shard, request);
        return;
    }
    struct envelope answer = answer_to(request);
    answer.status = status_on_wire(status == TYD_OK ? TYD_NO_REPLY : status);
    if (request->kind == KIND_FRAME) {
        answer.token = response_token(is_answered ? 0 : (uint32_t)request->token,
                                      frame_cost(envelope_body(request).size));
    }
    envelope_drop_body(shard, request);
    *request = answer;
    dispatch(shard, request);
}

/* An envelope for the running handler's answer. NULL if memory runs out. */
static struct envelope *new_answer(const tyd_ctx *ctx) {
    struct envelope *answer = pool_take(&ctx->shard->envelopes);
    if (answer) *answer = answer_to(ctx->request);
    return answer;
}

tyd_status tyd_reply(tyd_ctx *ctx, const tyd_msg *msg, tyd_bytes body) {
    if (!msg || msg != ctx->msg || !body_is_valid(body)) return TYD_INVALID;
    if (!ctx->request) return TYD_OK;
    if (ctx->is_answered) return TYD_INVALID;

    struct envelope *answer = new_answer(ctx);
    if (!answer) return TYD_NO_MEMORY;
    if (!envelope_set_body(ctx->shard, answer, body)) {
        envelope_free(ctx->shard, answer);
        return TYD_NO_MEMORY;
    }
    ctx->is_answered = true;
    dispatch(ctx->shard, answer);
    return TYD_OK;
}

static struct kept_request *kept_at(const struct shard *shard, uint32_t index) {
    return registry_at(&shard->kept, index);
}

tyd_status tyd_request_keep(tyd_ctx *ctx, const tyd_msg *msg, tyd_request *request) {
    if (!msg || msg != ctx->msg || !request) return TYD_INVALID;
    request->bits = 0;
    if (!ctx->request) return TYD_OK;
    if (ctx->is_answered) return TYD_INVALID;
    struct shard *shard = ctx->shard;
    if (!has_room_for_request(shard)) return TYD_LIMIT;

    uint32_t index;
    struct actor_extras *extras = actor_need_extras(shard, ctx->actor);
    struct envelope *answer = extras ? new_answer(ctx) : NULL;
    struct kept_request *kept = answer ? registry_add(&shard->kept, &index) : NULL;
    if (!kept) {
        if (answer) envelope_free(shard, answer);
        return TYD_NO_MEMORY;
    }
    *kept = (struct kept_request){kept->generation, address_index(ctx->self), 0, extras->first_kept,
                                  answer};
    if (kept->next) kept_at(shard, kept->next)->previous = index;
    extras->first_kept = index;

    counter_add(&shard->metrics.requests, 1);
    ctx->is_answered = true;
    request->bits = handle_id(shard->core, kept->generation, index);
    return TYD_OK;
}

static void answer_kept(struct shard *shard, struct actor *keeper, uint32_t index,
                        tyd_status status) {
    struct kept_request *kept = kept_at(shard, index);
    if (kept->next) kept_at(shard, kept->next)->previous = kept->previous;
    if (kept->previous) {
        kept_at(shard, kept->previous)->next = kept->next;
    } else {
        actor_extras(shard, keeper)->first_kept = kept->next;
    }
    struct envelope *answer = kept->answer;
    registry_remove(&shard->kept, kept, index);
    counter_subtract(&shard->metrics.requests, 1);
    answer->status = status_on_wire(status);
    dispatch(shard, answer);
}

tyd_status tyd_request_answer(tyd_ctx *ctx, tyd_request request, tyd_status status,
                              tyd_bytes body) {
    if (!body_is_valid(body)) return TYD_INVALID;
    if (request.bits == 0) return TYD_OK;
    struct shard *shard = ctx->shard;
    uint32_t index = handle_index(request.bits);
    uint64_t generation = handle_generation(request.bits ^ handle_id(shard->core, 0, 0));
    struct kept_request *kept = registry_find(&shard->kept, index, generation);
    if (!kept || kept->keeper != address_index(ctx->self)) return TYD_NOT_FOUND;
    if (!envelope_set_body(shard, kept->answer, body)) return TYD_NO_MEMORY;
    answer_kept(shard, ctx->actor, index, status);
    return TYD_OK;
}

void requests_end_kept(struct shard *shard, struct actor *actor) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    while (extras && extras->first_kept) answer_kept(shard, actor, extras->first_kept, TYD_STOPPED);
}

/* Starts, cancels and answers watches. */
#include "request/watch.h"

#include "request/deferred_replies.h"
#include "request/requests.h"
#include "scheduler/output.h"

tyd_status tyd_watch_start(tyd_ctx *ctx, tyd_actor actor, uint16_t opcode, tyd_watch *watch) {
    if (watch) watch->bits = 0;
    struct shard *shard = ctx->shard;
    bool is_far = id_is_far(shard->shared, actor.bits);
    if (!actor.bits || !(is_far || id_is_near(shard->shared, actor.bits))) return TYD_INVALID;
    if (delivery_check_way(shard, actor.bits, false) == TYD_FULL) return TYD_FULL;
    struct envelope *request = envelope_new(shard, KIND_WATCH, actor.bits);
    if (!request) return TYD_NO_MEMORY;
    struct actor_timer *record;
    tyd_timer id;
    tyd_status status = request_open(ctx, opcode, TYD_FOREVER, &record, &id);
    if (status != TYD_OK) {
        envelope_free(shard, request);
        return status;
    }
    record->base.role = ROLE_WATCH;
    record->request.asked = actor.bits;
    record->request.tag = 0;
    request->from = ctx->self;
    request->token = id.bits;
    if (watch) watch->bits = id.bits;
    if (ctx->output) output_note(ctx, (struct envelope){.kind = KIND_STARTED, .token = id.bits});
    output_dispatch(ctx, request);
    return TYD_OK;
}

tyd_status tyd_watch_cancel(tyd_ctx *ctx, tyd_watch watch) {
    struct actor_timer *record = actor_timer_find(ctx->shard, (tyd_timer){watch.bits});
    if (!record || record->base.role != ROLE_WATCH || record->owner != id_index(ctx->self))
        return TYD_NOT_FOUND;
    actor_timer_end(ctx->shard, record, handle_index(watch.bits));
    return TYD_OK;
}

tyd_status watch_receive(struct shard *shard, struct actor *actor, struct envelope *request) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    struct deferred_reply *kept;
    TYD_TRY(extras ? deferred_reply_add(shard, &extras->watchers, request, &kept) : TYD_NO_MEMORY);
    if (!map_put(&shard->requests->watches, id_node(request->from), request->token, kept->index)) {
        envelope_free(shard, deferred_reply_remove(shard, kept));
        return TYD_NO_MEMORY;
    }
    envelope_free(shard, request);
    return TYD_OK;
}

tyd_status watch_receive_end(struct shard *shard, struct actor *actor, struct envelope *order) {
    struct requests *self = shard->requests;
    struct deferred_reply *kept =
        registry_get(&self->deferred, &self->watches, id_node(order->from), order->token);
    map_remove(&self->watches, id_node(order->from), order->token);
    if (kept) envelope_free(shard, deferred_reply_remove(shard, kept));
    envelope_free(shard, order);
    return TYD_OK;
}

void watches_answer(struct shard *shard, struct actor *stopped) {
    list *watchers = &actor_extras(shard, stopped)->watchers;
    for (struct deferred_reply *kept; (kept = LIST_FIRST(watchers, struct deferred_reply, link));) {
        map_remove(&shard->requests->watches, id_node(kept->answer->to), kept->answer->token);
        deferred_reply_send(shard, kept, stopped->failure ? stopped->failure : TYD_STOPPED);
    }
}

void watches_forget_node(struct shard *shard, uint32_t node) {
    struct requests *self = shard->requests;
    REGISTRY_FOR_EACH (each, &self->deferred, struct deferred_reply) {
        if (map_get(&self->watches, node, each->answer->token) != each->index) continue;
        map_remove(&self->watches, node, each->answer->token);
        envelope_free(shard, deferred_reply_remove(shard, each));
    }
}

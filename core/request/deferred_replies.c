/* Keeps requests, and answers them. */
#include "request/deferred_replies.h"

#include "request/requests.h"
#include "scheduler/output.h"

tyd_status deferred_reply_add(struct shard *shard, list *all, const struct envelope *request,
                              struct deferred_reply **added) {
    if (requests_are_full(shard)) return TYD_LIMIT;
    uint32_t index;
    struct envelope *answer = answer_new(shard, request);
    struct deferred_reply *kept = answer ? registry_add(&shard->requests->deferred, &index) : NULL;
    if (!kept) {
        if (answer) envelope_free(shard, answer);
        return TYD_NO_MEMORY;
    }
    *kept =
        (struct deferred_reply){.generation = kept->generation, .index = index, .answer = answer};
    list_append(all, &kept->link);
    counter_add(&shard->metrics.requests, 1);
    *added = kept;
    return TYD_OK;
}

struct envelope *deferred_reply_remove(struct shard *shard, struct deferred_reply *kept) {
    list_remove(&kept->link);
    registry_remove(&shard->requests->deferred, kept, kept->index);
    counter_subtract(&shard->metrics.requests, 1);
    return kept->answer;
}

struct envelope *deferred_reply_take_back(struct shard *shard, struct actor *actor,
                                          const struct envelope *request) {
    list *all = &actor_extras(shard, actor)->deferred;
    struct deferred_reply *last =
        list_is_empty(all) ? NULL : CONTAINER_OF(all->previous, struct deferred_reply, link);
    return last && is_answer_to(last->answer, request) ? deferred_reply_remove(shard, last) : NULL;
}

void deferred_reply_send(struct shard *shard, struct deferred_reply *kept, tyd_status status) {
    kept->answer->status = status_on_wire(status);
    dispatch(shard, deferred_reply_remove(shard, kept));
}

tyd_status tyd_request_keep(tyd_ctx *ctx, const tyd_msg *msg, tyd_request *request) {
    if (!msg || msg != ctx->msg || !request) return TYD_INVALID;
    request->bits = 0;
    if (!ctx->request) return TYD_OK;
    if (ctx->is_answered) return TYD_INVALID;
    if (ctx->request->kind == KIND_INNER_CALL) {
        shard_warn(ctx->shard, ctx->handler->module,
                   "opcode %u can't be kept, as its caller's transaction holds this actor; ask "
                   "instead of calling",
                   msg->opcode);
        return TYD_INVALID;
    }

    struct shard *shard = ctx->shard;
    struct actor_extras *extras = actor_need_extras(shard, ctx->actor);
    struct deferred_reply *kept;
    TYD_TRY(extras ? deferred_reply_add(shard, &extras->deferred, ctx->request, &kept)
                   : TYD_NO_MEMORY);
    kept->actor = id_index(ctx->self);
    ctx->is_answered = true;
    request->bits = handle_id(shard->core, kept->generation, kept->index);
    return TYD_OK;
}

static struct deferred_reply *find_kept(struct shard *shard, uint64_t request) {
    uint64_t generation = handle_generation(request ^ handle_id(shard->core, 0, 0));
    return registry_find(&shard->requests->deferred, handle_index(request), generation);
}

struct envelope *deferred_reply_undo(struct shard *shard, struct envelope *note, bool stays_kept) {
    struct deferred_reply *kept = find_kept(shard, note->token);
    envelope_free(shard, note);
    CHECK(kept && kept->is_answered);
    if (!stays_kept) return deferred_reply_remove(shard, kept);
    kept->is_answered = false;
    envelope_drop_body(&shard->heap, kept->answer);
    return NULL;
}

void deferred_reply_release(struct shard *shard, struct envelope *note) {
    dispatch(shard, deferred_reply_undo(shard, note, false));
}

/* A request from before the transaction stays kept meanwhile, as a rerun must find it again. */
static bool hold_answer(tyd_ctx *ctx, struct deferred_reply *kept, tyd_request request) {
    struct envelope *note = envelope_new(ctx->shard, KIND_ANSWERED, 0);
    if (!note) {
        envelope_drop_body(&ctx->shard->heap, kept->answer);
        return false;
    }
    note->token = request.bits;
    kept->is_answered = true;
    output_hold(ctx->output, note);
    ctx->output->bytes += envelope_bytes(kept->answer);
    return true;
}

tyd_status tyd_request_answer(tyd_ctx *ctx, tyd_request request, tyd_status status,
                              tyd_bytes body) {
    if (!body_is_valid(body)) return TYD_INVALID;
    if (request.bits == 0) return TYD_OK;
    struct shard *shard = ctx->shard;
    struct deferred_reply *kept = find_kept(shard, request.bits);
    if (!kept || kept->is_answered || !ctx->actor || kept->actor != id_index(ctx->self))
        return TYD_NOT_FOUND;
    if (!envelope_set_body(&shard->heap, kept->answer, body)) return TYD_NO_MEMORY;
    kept->answer->status = status_on_wire(status);
    const struct output *output = ctx->output;
    if (output && !(output->request && is_answer_to(kept->answer, output->request)))
        return hold_answer(ctx, kept, request) ? TYD_OK : TYD_NO_MEMORY;
    output_dispatch(ctx, deferred_reply_remove(shard, kept));
    return TYD_OK;
}

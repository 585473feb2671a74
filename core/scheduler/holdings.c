/* Keeps and lets go of what waiting handlers have been given. */
#include "scheduler/holdings.h"

#include <tickyard/await.h>

#include "common/array.h"

void holdings_keep_version(struct shard *shard, const struct shared_view *view) {
    if (!view->held) return;
    LIST_FOR_EACH (each, &shard->fibers.readers, struct holdings, in_readers) {
        if (each->read_with < view->since) continue;
        atomic_fetch_add(&view->held->holds, 1);
        if (!ARRAY_EXTEND(each->versions, each->version_count)) continue; /* so it stays for good */
        each->versions[each->version_count++] = view->held;
    }
}

static void drop_reply(struct shard *shard, struct holdings *self, struct envelope **link) {
    struct envelope *reply = *link;
    *link = reply->next;
    self->reply_bytes -= envelope_bytes(reply);
    envelope_free(shard, reply);
}

void holdings_drop_all(struct shard *shard, struct holdings *self) {
    while (self->replies) drop_reply(shard, self, &self->replies);
    if (scratch_is_used(&self->decoded)) scratch_empty(&self->decoded);
    if (LIKELY(list_is_empty(&self->in_readers))) return;
    list_remove(&self->in_readers);
    while (self->version_count > 0) version_release(self->versions[--self->version_count]);
    free(self->versions);
    self->versions = NULL;
}

tyd_status tyd_release(tyd_ctx *ctx, tyd_bytes reply) {
    if (!reply.data) return TYD_OK;
    if (!ctx->fiber) return TYD_NOT_FOUND;
    struct holdings *self = &ctx->fiber->holdings;
    for (struct envelope **link = &self->replies; *link; link = &(*link)->next) {
        tyd_bytes body = envelope_body(*link);
        /* An empty piece may lie at the very end, where the next body may begin. */
        uintptr_t offset = (uintptr_t)reply.data - (uintptr_t)body.data;
        if (offset > body.size || reply.size > body.size - offset) continue;
        drop_reply(ctx->shard, self, link);
        return TYD_OK;
    }
    return TYD_NOT_FOUND;
}

void tyd_release_all(tyd_ctx *ctx) {
    if (!ctx->fiber) return;
    holdings_drop_all(ctx->shard, &ctx->fiber->holdings);
    if (!ctx->fiber->is_typed) scratch_empty(&ctx->fiber->scratch);
}

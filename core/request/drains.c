/* Answers drains. */
#include "request/drains.h"

#include "request/answers.h"
#include "request/waits.h"
#include "scheduler/deadlock.h"
#include "scheduler/mailbox.h"

void drains_announce(const struct shard *shard) {
    atomic_fetch_add(&shard->requests->drains->news, 1);
    shards_wake(shard->shared);
}

uint64_t drains_ask_all(const struct shard *shard) {
    uint64_t number = atomic_fetch_add(&shard->requests->drains->asked, 1) + 1;
    drains_announce(shard);
    return number;
}

tyd_status drains_receive(struct shard *shard, struct actor *actor, struct envelope *request) {
    TYD_TRY(deadlock_check(shard, actor, request));
    envelopes_append(&shard->drains, request);
    if (actor->mailbox.first) actor_schedule(shard, actor); /* it may be resting */
    return TYD_OK;
}

tyd_status drain_status(struct shard *shard, uint64_t id) {
    const struct actor *actor = actor_find(shard, id);
    if (!actor) return actor_table_on_loan(&shard->actors, id) ? TYD_FULL : TYD_NOT_FOUND;
    bool is_busy = actor->depth > 0 || actor->parts_started < actor->type->part_count ||
                   actor->flags & (ACTOR_HELD | ACTOR_HAS_FIBER | ACTOR_ENDING);
    return is_busy ? TYD_FULL : TYD_OK;
}

/* To the node that its actor has moved to, or to its heir. */
static bool follow(struct shard *shard, struct envelope *request) {
    return (shard->border && shard->wiring->cluster.divert(shard, request) == TYD_OK) ||
           shard->wiring->forward(shard, request) == TYD_OK;
}

static void serve_actors(struct shard *shard) {
    struct envelope_list all = shard->drains;
    shard->drains.first = NULL;
    for (struct envelope *request; (request = envelopes_take(&all));) {
        tyd_status status = drain_status(shard, request->to);
        if (status == TYD_FULL) {
            envelopes_append(&shard->drains, request);
        } else if (status == TYD_OK || !follow(shard, request)) {
            request_answer_with(shard, request, status);
        }
    }
}

void drains_serve(struct shard *shard) {
    if (UNLIKELY(shard->drains.first)) serve_actors(shard);
    if (LIKELY(!drains_have_news(shard))) return;

    struct requests *self = shard->requests;
    self->drain_news_seen = atomic_load(&self->drains->news);
    uint64_t settled = atomic_load(&self->drains->settled);
    for (struct fiber *fiber = shard->fibers.last_made; fiber && self->drainers > 0;
         fiber = fiber->next_made) {
        if (fiber->wait.kind == WAIT_FOR_ALL && fiber->wait.drain <= settled)
            wait_end(shard, fiber, TYD_OK);
    }
}

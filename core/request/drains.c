/* Answers drains. */
#include "request/drains.h"

#include "lifecycle/heirs.h"
#include "request/requests.h"
#include "request/waits.h"
#include "scheduler/delivery.h"
#include "scheduler/mailbox.h"

void drains_announce(struct runtime_shared *shared) {
    atomic_fetch_add(&shared->drains.news, 1);
    for (uint32_t core = 0; core < shared->core_count; core++) shard_wake(shared->shards[core]);
}

tyd_status drains_receive(struct shard *shard, struct actor *actor, struct envelope *request) {
    tyd_status status = waits_depend(shard, actor, request);
    if (status != TYD_OK) return status;
    envelopes_append(&shard->drains.waiting, request);
    if (actor->mailbox.first) actor_schedule(shard, actor); /* it may be resting */
    return TYD_OK;
}

bool drains_withdraw(struct shard *shard, const struct envelope *order) {
    struct envelope *request =
        envelopes_withdraw(&shard->drains.waiting, order->from, order->token);
    if (request) envelope_free(shard, request);
    return request != NULL;
}

/* TYD_OK, TYD_NOT_FOUND, or TYD_FULL while the actor has more to do. */
static tyd_status judge(struct shard *shard, uint64_t id) {
    const struct actor *actor = actor_find(shard, id);
    if (!actor) return actor_table_on_loan(&shard->actors, id) ? TYD_FULL : TYD_NOT_FOUND;
    bool is_busy = actor->depth > 0 || actor->parts_started < actor->type->part_count ||
                   actor->flags & (ACTOR_HELD | ACTOR_HAS_FIBER | ACTOR_ENDING);
    return is_busy ? TYD_FULL : TYD_OK;
}

static void serve_actors(struct shard *shard) {
    struct envelope_list all = shard->drains.waiting;
    shard->drains.waiting.first = NULL;
    for (struct envelope *request; (request = envelopes_take(&all));) {
        tyd_status status = judge(shard, request->to);
        if (status == TYD_FULL) {
            envelopes_append(&shard->drains.waiting, request);
        } else if (status == TYD_OK || heirs_forward(shard, request) != TYD_OK) {
            request_answer_with(shard, request, status);
        }
    }
}

/* Returns whether it must be looked at again, news or not. */
static bool serve_slot(struct shard *shard, struct drain_slot *slot, uint64_t settled) {
    uint64_t state = atomic_load(&slot->state);
    if (state < SLOT_FIRST_WAIT) return false;
    uint64_t actor = atomic_load(&slot->actor);
    uint64_t mark = atomic_load(&slot->mark);
    if (actor ? id_core(actor) != shard->core : settled < mark) return false;

    tyd_status status = TYD_OK;
    if (actor) status = counter_get(&shard->posts.taken) < mark ? TYD_FULL : judge(shard, actor);
    if (status == TYD_FULL) return true;
    uint64_t answer = status == TYD_OK ? SLOT_DRAINED : SLOT_NOT_FOUND;
    if (atomic_compare_exchange_strong(&slot->state, &state, answer)) sem_post(&slot->answered);
    return false;
}

void drains_serve(struct shard *shard) {
    if (UNLIKELY(shard->drains.waiting.first)) serve_actors(shard);
    bool has_news = drains_have_news(shard);
    if (LIKELY(!has_news && !shard->drains.has_slots)) return;

    struct drain_desk *desk = &shard->shared->drains;
    if (has_news) shard->drains.news_seen = atomic_load(&desk->news);
    uint64_t settled = atomic_load(&desk->settled);
    uint64_t settled_outside = atomic_load(&desk->settled_outside);
    shard->drains.has_slots = false;
    for (size_t i = 0; i < DRAIN_SLOTS; i++) {
        shard->drains.has_slots |= serve_slot(shard, &desk->slots[i], settled_outside);
    }
    if (!has_news || shard->fibers.drainers == 0) return;
    for (struct fiber *fiber = shard->fibers.last_made; fiber; fiber = fiber->next_made) {
        if (fiber->wait.kind == WAIT_FOR_ALL && fiber->wait.drain <= settled) {
            wait_end(shard, fiber, TYD_OK);
        }
    }
}

/* Lends a core's stacks to its actors. */
#include "scheduler/fiber_pool.h"

#include "scheduler/holdings.h"
#include "scheduler/mailbox.h"

enum { FEWEST_FIBERS = 2 * TIERS };

void fibers_init(struct shard *shard) {
    struct fiber_pool *self = &shard->fibers;
    list_init(&self->free);
    list_init(&self->readers);
    for (unsigned tier = 0; tier < TIERS; tier++) list_init(&self->starved[tier]);
    self->most =
        (uint64_t)MAX(shard_limits(shard)->awaits / shard->shared->core_count, FEWEST_FIBERS);
}

void fibers_free(struct shard *shard) {
    for (struct fiber *fiber = shard->fibers.last_made, *next; fiber; fiber = next) {
        next = fiber->next_made;
        if (fiber->envelope) envelope_free(shard, fiber->envelope);
        holdings_drop_all(shard, &fiber->holdings);
        scratch_free(&fiber->holdings.decoded);
        scratch_free(&fiber->scratch);
        coroutine_free(&fiber->coroutine);
        free(fiber);
    }
}

static struct fiber *make_fiber(struct shard *shard) {
    struct fiber_pool *self = &shard->fibers;
    struct fiber *fiber = calloc(1, sizeof *fiber);
    size_t stack_size = (size_t)shard_limits(shard)->stack_bytes;
    if (!fiber ||
        !coroutine_init(&fiber->coroutine, stack_size, self->made, shard->wiring->fiber_main)) {
        free(fiber);
        return NULL;
    }
    fiber->ctx = (tyd_ctx){.shard = shard, .fiber = fiber};
    list_init(&fiber->link);
    list_init(&fiber->holdings.in_readers);
    fiber->next_made = self->last_made;
    self->last_made = fiber;
    self->made++;
    return fiber;
}

static bool has_room(const struct shard *shard, unsigned tier) {
    uint64_t most = shard->fibers.most;
    uint64_t reserve = tier == TIERS - 1 ? 0 : MAX(most >> (tier + 2), TIERS - 1 - tier);
    return counter_get(&shard->metrics.awaits) + reserve < most;
}

static bool lend(struct shard *shard, struct actor_extras *extras, unsigned tier) {
    list *free_fibers = &shard->fibers.free;
    struct fiber *fiber = list_is_empty(free_fibers)
                              ? make_fiber(shard)
                              : CONTAINER_OF(free_fibers->previous, struct fiber, link);
    if (!fiber) return false;
    list_remove(&fiber->link);
    fiber->ctx.actor = extras->actor;
    fiber->ctx.self = extras->actor->id;
    fiber->ctx.handler = &shard->handlers[NO_HANDLER];
    fiber->tier = (uint8_t)tier;
    fiber->hurries = 0;
    fiber->is_finished = fiber->was_cancelled = fiber->is_typed = false;
    extras->fiber = fiber;
    extras->actor->flags |= ACTOR_HAS_FIBER;
    counter_add(&shard->metrics.awaits, 1);
    return true;
}

/* The highest tier of the handlers that are stuck behind the actor's next message. */
static unsigned tier_of_callers(const struct shard *shard, const struct actor_extras *extras,
                                unsigned tier) {
    const struct envelope *lists[] = {extras->actor->mailbox.first, extras->parked.first,
                                      shard->drains.first};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct envelope *each = lists[i]; each; each = each->next) {
            bool is_for_it = each->kind != KIND_DRAIN || each->to == extras->actor->id;
            if (is_awaited(each) && is_for_it) tier = MAX(tier, each->tier);
        }
    }
    return tier;
}

void fiber_borrow(struct shard *shard, struct actor *actor, unsigned tier) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    if (UNLIKELY(!extras)) return;
    if (UNLIKELY(!has_room(shard, tier))) tier = tier_of_callers(shard, extras, tier);
    if (LIKELY(has_room(shard, tier) && lend(shard, extras, tier))) return;
    if (counter_get(&shard->metrics.awaits) == 0) return; /* none will come back */

    extras->tier = tier;
    list_append(&shard->fibers.starved[tier], &extras->starved);
    actor_hold(actor);
    counter_add(&shard->metrics.awaits_queued, 1);
    counter_add(&shard->metrics.limit_awaits, 1);
}

bool fiber_leave_queue(struct shard *shard, struct actor *actor) {
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras || list_is_empty(&extras->starved)) return false;
    list_remove(&extras->starved);
    counter_subtract(&shard->metrics.awaits_queued, 1);
    return true;
}

/* A stack goes straight to the actor whose turn it is, so that no newcomer can take it first. */
static void feed_starved(struct shard *shard) {
    for (unsigned tier = TIERS; tier-- > 0;) {
        struct actor_extras *extras =
            LIST_FIRST(&shard->fibers.starved[tier], struct actor_extras, starved);
        if (!extras || !has_room(shard, tier) || !lend(shard, extras, tier)) continue;
        fiber_leave_queue(shard, extras->actor);
        actor_release(shard, extras->actor);
        return;
    }
}

void fiber_promote(struct shard *shard, struct actor *actor, unsigned tier) {
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras || list_is_empty(&extras->starved) || tier <= extras->tier) return;
    list_remove(&extras->starved);
    list_append(&shard->fibers.starved[tier], &extras->starved);
    extras->tier = tier;
    feed_starved(shard);
}

void fiber_return(struct shard *shard, struct actor *actor) {
    struct fiber *fiber = actor_extras(shard, actor)->fiber;
    actor_clear_flags(actor, ACTOR_HAS_FIBER);
    if (!holdings_are_empty(&fiber->holdings)) holdings_drop_all(shard, &fiber->holdings);
    if (scratch_is_used(&fiber->scratch)) scratch_empty(&fiber->scratch);
    list_append(&shard->fibers.free, &fiber->link);
    counter_subtract(&shard->metrics.awaits, 1);
    if (UNLIKELY(counter_get(&shard->metrics.awaits_queued) > 0)) feed_starved(shard);
}

/* Follows who waits for whom. */
#include "scheduler/deadlock.h"

#include <inttypes.h>

#include "scheduler/fiber_pool.h"

enum { DEADLOCK_HOPS = 16 };

/* Follows who waits for whom as far as this core can know it. A cycle through more than one actor
 * of other cores is left to its deadlines. */
static bool waits_for(const struct shard *shard, const struct actor *actor, uint64_t other) {
    for (int hop = 0; actor && hop < DEADLOCK_HOPS; hop++) {
        const struct fiber *fiber = waiting_fiber(shard, actor);
        if (!fiber || !fiber->wait.is_blocked) return false;
        if (fiber->wait.target == other) return true;
        actor = actor_find(shard, fiber->wait.target);
    }
    return false;
}

tyd_status deadlock_check(struct shard *shard, struct actor *actor,
                          const struct envelope *envelope) {
    if (LIKELY(!(actor->flags & ACTOR_HELD) && actor->id != envelope->from)) return TYD_OK;
    if (actor->id != envelope->from && !waits_for(shard, actor, envelope->from)) {
        fiber_promote(shard, actor, envelope->tier);
        return TYD_OK;
    }
    counter_add(&shard->metrics.deadlocks, 1);
    shard_warn(shard, actor->type->module, "%" PRIu64 " can't wait for %s %" PRIu64 ": %s",
               envelope->from, actor->type->def.name, actor->id, tyd_status_text(TYD_DEADLOCK));
    return TYD_DEADLOCK;
}

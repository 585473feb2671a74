/* Sets up, serves and checks a core's requests. */
#include "request/subsystem.h"

#include "request/deferred_replies.h"
#include "request/drains.h"
#include "request/waits.h"
#include "timer/state.h"

void requests_init(struct requests *self, struct shard *shard, struct drain_counts *drains) {
    *self = (struct requests){.horizon = TYD_FOREVER, .drains = drains};
    list_init(&self->unarmed);
    registry_init(&self->deferred, sizeof(struct deferred_reply), HANDLE_GENERATIONS);
    shard->requests = self;
}

void requests_free(struct shard *shard) {
    registry_free(&shard->requests->deferred);
    map_free(&shard->requests->watches);
}

void requests_serve(struct shard *shard) {
    drains_serve(shard);
    waits_arm(shard);
}

static bool is_from_outside(const struct envelope *envelope) {
    return envelope->kind <= KIND_LAST_LIMITED || (envelope->kind == KIND_AGAIN && envelope->from);
}

/* Until their own phase, persistent actors' timers may keep them busy with each other for ever. */
static bool owes_outsiders(const struct fiber *fiber) {
    for (const struct envelope *each = fiber->ctx.actor->mailbox.first; each; each = each->next) {
        if (is_from_outside(each)) return true;
    }
    return fiber->wait.kind != WAIT_FOR_ACTOR && is_from_outside(fiber->envelope);
}

/* An actor that is waited for shows for itself whether it has anything left to do. Timers go on
 * firing, so their handlers might never all be done. */
static bool holds_up_shutdown(const struct fiber *fiber) {
    if (fiber->wait.kind == WAIT_NONE) return false;
    if (fiber->runs_stop_hooks || fiber->was_cancelled) return true;
    const struct actor *actor = fiber->ctx.actor;
    if (actor->type->def.is_persistent && fiber->ctx.shard->phase < PHASE_SETTLE_PERSISTENT)
        return owes_outsiders(fiber);
    return actor->depth > 0 ||
           (fiber->wait.kind != WAIT_FOR_ACTOR && fiber->envelope->kind != KIND_TIMER);
}

bool requests_are_idle(const struct shard *shard) {
    if (counter_get(&shard->metrics.awaits_queued) > 0) return false;
    if (shard->phase == PHASE_RUNNING)
        return counter_get(&shard->metrics.awaits) <= shard->requests->drainers;
    for (const struct fiber *fiber = shard->fibers.last_made; fiber; fiber = fiber->next_made) {
        if (holds_up_shutdown(fiber)) return false;
    }
    return true;
}

void requests_validate(const struct shard *shard) {
    uint64_t deferred = 0, watches = 0, drainers = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        const struct actor_extras *extras = actor_extras(shard, actor);
        const struct fiber *fiber = waiting_fiber(shard, actor);
        CHECK(!fiber || actor->flags & ACTOR_HELD);
        CHECK(!fiber || !fiber->wait.alarm.bits || actor_timer_find(shard, fiber->wait.alarm));
        drainers += fiber && fiber->wait.kind == WAIT_FOR_ALL;
        deferred += extras ? list_length(&extras->deferred) : 0;
        watches += extras ? list_length(&extras->watchers) : 0;
    }
    CHECK(deferred + watches == registry_count(&shard->requests->deferred));
    CHECK(watches == shard->requests->watches.count && drainers == shard->requests->drainers);
}

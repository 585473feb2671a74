/* Lets a thread outside the runtime wait for a drain. */
#include "base/clock.h"
#include "diagnostics/signals.h"
#include "request/drains.h"
#include "runtime/runtime.h"

static struct drain_slot *take_slot(struct drain_desk *desk) {
    for (struct drain_slot *slot = desk->slots; slot < desk->slots + DRAIN_SLOTS; slot++) {
        uint64_t state = SLOT_FREE;
        if (atomic_compare_exchange_strong(&slot->state, &state, SLOT_TAKEN)) return slot;
    }
    return NULL;
}

static tyd_status drain(tyd_runtime *runtime, uint64_t actor, tyd_duration timeout) {
    if (timeout < 0) return TYD_INVALID;
    if (thread_role.core || thread_role.job) return TYD_CANNOT_AWAIT;
    if (atomic_load(&runtime->phase) != PHASE_RUNNING) return TYD_STOPPED;
    struct runtime_shared *shared = &runtime->shared;
    struct drain_desk *desk = &shared->drains;
    struct drain_slot *slot = take_slot(desk);
    if (!slot) return TYD_LIMIT;

    atomic_store(&slot->actor, actor);
    atomic_store(&slot->mark, actor ? atomic_load(&shared->shards[id_core(actor)]->posts.claimed)
                                    : atomic_fetch_add(&desk->asked, 1) + 1);
    atomic_store(&slot->state, SLOT_FIRST_WAIT + atomic_fetch_add(&desk->waits, 1));
    drains_announce(shared);

    tyd_time deadline = time_after(runtime->driver->now(runtime),
                                   timeout ? timeout : shared->limits.request_timeout);
    while (atomic_load(&slot->state) >= SLOT_FIRST_WAIT &&
           atomic_load(&runtime->phase) != PHASE_DONE &&
           runtime->driver->await(runtime, &slot->answered, deadline)) {
    }
    uint64_t answer = atomic_exchange(&slot->state, SLOT_FREE);
    if (answer < SLOT_FIRST_WAIT) return answer == SLOT_DRAINED ? TYD_OK : TYD_NOT_FOUND;
    return atomic_load(&runtime->phase) == PHASE_DONE ? TYD_STOPPED : TYD_TIMEOUT;
}

tyd_status tyd_runtime_drain(tyd_runtime *runtime, tyd_actor actor, tyd_duration timeout) {
    if (!runtime) return TYD_INVALID;
    if (!actor.bits || id_core(actor.bits) >= runtime->shared.core_count) return TYD_NOT_FOUND;
    return drain(runtime, actor.bits, timeout);
}

tyd_status tyd_runtime_drain_all(tyd_runtime *runtime, tyd_duration timeout) {
    return runtime ? drain(runtime, 0, timeout) : TYD_INVALID;
}

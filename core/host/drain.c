/* Lets a thread outside the runtime wait for a drain. */
#include "actor/drains.h"
#include "base/clock.h"
#include "host/runtime.h"
#include "host/signals.h"

static struct drain_seat *take_seat(struct drain_desk *desk) {
    for (struct drain_seat *seat = desk->seats; seat < desk->seats + DRAIN_SEATS; seat++) {
        uint64_t state = SEAT_FREE;
        if (atomic_compare_exchange_strong(&seat->state, &state, SEAT_TAKEN)) return seat;
    }
    return NULL;
}

static tyd_status drain(tyd_runtime *runtime, uint64_t actor, tyd_duration timeout) {
    if (timeout < 0) return TYD_INVALID;
    if (thread_role.core || thread_role.job) return TYD_CANNOT_AWAIT;
    if (atomic_load(&runtime->phase) != PHASE_RUNNING) return TYD_STOPPED;
    struct commons *commons = &runtime->commons;
    struct drain_desk *desk = &commons->drains;
    struct drain_seat *seat = take_seat(desk);
    if (!seat) return TYD_LIMIT;

    atomic_store(&seat->actor, actor);
    atomic_store(&seat->mark,
                 actor ? atomic_load(&commons->shards[address_core(actor)]->posts.claimed)
                       : atomic_fetch_add(&desk->asked, 1) + 1);
    atomic_store(&seat->state, SEAT_FIRST_WAIT + atomic_fetch_add(&desk->waits, 1));
    drains_announce(commons);

    tyd_time deadline = time_after(runtime->driver->now(runtime),
                                   timeout ? timeout : commons->limits.request_timeout);
    while (atomic_load(&seat->state) >= SEAT_FIRST_WAIT &&
           atomic_load(&runtime->phase) != PHASE_DONE &&
           runtime->driver->await(runtime, &seat->answered, deadline)) {
    }
    uint64_t answer = atomic_exchange(&seat->state, SEAT_FREE);
    if (answer < SEAT_FIRST_WAIT) return answer == SEAT_DRAINED ? TYD_OK : TYD_NOT_FOUND;
    return atomic_load(&runtime->phase) == PHASE_DONE ? TYD_STOPPED : TYD_TIMEOUT;
}

tyd_status tyd_runtime_drain(tyd_runtime *runtime, tyd_actor actor, tyd_duration timeout) {
    if (!runtime) return TYD_INVALID;
    if (!actor.bits || address_core(actor.bits) >= runtime->commons.core_count)
        return TYD_NOT_FOUND;
    return drain(runtime, actor.bits, timeout);
}

tyd_status tyd_runtime_drain_all(tyd_runtime *runtime, tyd_duration timeout) {
    return runtime ? drain(runtime, 0, timeout) : TYD_INVALID;
}

/* Publishes and gathers the cores' marks. */
#include "runtime/quiescence.h"

#include "message/core_rings.h"
#include "request/drains.h"
#include "runtime/subsystems.h"

enum { PHASE_BITS = 8 };

/* It differs after every step. 0 unless the core is quiet in this phase. */
static uint64_t mark_of(const struct core *core, runtime_phase phase) {
    uint64_t mark = atomic_load(&core->quiet_mark);
    return mark % (1 << PHASE_BITS) == phase ? mark : 0;
}

bool core_is_quiet(const struct core *core, runtime_phase phase) {
    return mark_of(core, phase) != 0;
}

/* The sum of the cores' marks, or 0 if one has work. */
static uint64_t all_marks(const tyd_runtime *runtime, runtime_phase phase) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < runtime->shared.core_count; i++) {
        uint64_t mark = mark_of(&runtime->cores[i], phase);
        if (mark == 0) return 0;
        sum += mark;
    }
    return sum;
}

/* A drain does not cover a post that has yet to return, but shutdown must. */
static bool has_mail_in_transit(const struct shard *shard, runtime_phase phase) {
    return (phase > PHASE_RUNNING && atomic_load(&shard->posting) > 0) ||
           !queue_is_empty(&shard->posts) || !core_rings_are_drained(&shard->rings);
}

/* No core took a step while the queues between them were seen empty, so none has work coming. */
static bool find_quiet(const tyd_runtime *runtime, runtime_phase phase, bool *has_drainers) {
    uint64_t marks = all_marks(runtime, phase);
    for (uint32_t i = 0; marks && phase >= PHASE_RUNNING && i < runtime->shared.core_count; i++) {
        if (has_mail_in_transit(runtime->shared.shards[i], phase)) return false;
        *has_drainers |= atomic_load(&runtime->cores[i].has_drainers);
    }
    return marks && marks == all_marks(runtime, phase);
}

static bool all_are_quiet(const tyd_runtime *runtime, runtime_phase phase) {
    return find_quiet(runtime, phase, &(bool){false});
}

bool quiescence_await(tyd_runtime *runtime, runtime_phase phase, tyd_time deadline) {
    while (!all_are_quiet(runtime, phase)) {
        if (!runtime->driver->await(runtime, &runtime->news, deadline))
            return all_are_quiet(runtime, phase);
    }
    return true;
}

/* False if it was there already. */
static bool raise_to(_Atomic uint64_t *number, uint64_t target) {
    uint64_t seen = atomic_load(number);
    while (seen < target && !atomic_compare_exchange_weak(number, &seen, target)) continue;
    return seen < target;
}

void quiescence_report(struct core *core) {
    tyd_runtime *runtime = core->runtime;
    struct drain_counts *drains = &runtime->drains;
    uint64_t asked = atomic_load(&drains->asked);
    bool is_running = core->shard.phase == PHASE_RUNNING;
    if (LIKELY(is_running && asked == atomic_load(&drains->settled_outside))) return;
    if (core->shard.phase >= PHASE_RUNNING && !subsystems_are_idle(&core->shard)) return;

    atomic_store(&core->has_drainers, core->shard.requests->drainers > 0);
    atomic_store(&core->quiet_mark,
                 counter_get(&core->shard.metrics.steps) << PHASE_BITS | core->shard.phase);
    bool has_drainers = false;
    if (!is_running) {
        sem_post(&runtime->news);
    } else if (find_quiet(runtime, PHASE_RUNNING, &has_drainers) &&
               raise_to(has_drainers ? &drains->settled : &drains->settled_outside, asked)) {
        drains_announce(&core->shard);
    }
}

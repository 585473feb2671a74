/* Publishes and gathers the cores' marks. */
#include "host/quiet.h"

#include "actor/drains.h"
#include "actor/links.h"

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
    for (uint32_t i = 0; i < runtime->commons.core_count; i++) {
        uint64_t mark = mark_of(&runtime->cores[i], phase);
        if (mark == 0) return 0;
        sum += mark;
    }
    return sum;
}

/* A drain does not cover a post that has yet to return, but shutdown must. */
static bool has_mail_in_transit(const struct shard *shard, runtime_phase phase) {
    return (phase > PHASE_RUNNING && atomic_load(&shard->posting) > 0) ||
           !queue_is_empty(&shard->posts) || !links_are_drained(shard);
}

/* No core took a step while the queues between them were seen empty, so none has work coming. */
bool all_are_quiet(const tyd_runtime *runtime, runtime_phase phase) {
    uint64_t marks = all_marks(runtime, phase);
    int64_t held = 0;
    for (uint32_t i = 0; marks && phase >= PHASE_RUNNING && i < runtime->commons.core_count; i++) {
        if (has_mail_in_transit(runtime->commons.shards[i], phase)) return false;
        held += atomic_load(&runtime->cores[i].held_actors);
    }
    return marks && (phase != PHASE_RUNNING || held <= 0) && marks == all_marks(runtime, phase);
}

static bool is_waiting_for_something(const struct core *core) {
    const struct shard *shard = core->shard;
    const metrics *figures = &shard->metrics;
    if (core->phase < PHASE_RUNNING) return false;
    if (shard->outgoing > 0 || shard->jobs.offloaded > 0) return true;
    if (core->phase > PHASE_RUNNING && counter_get(&figures->awaits) > 0) return true;
    /* Timers go on firing through the drain, so their jobs are waited for only once they end. */
    if (core->phase == PHASE_STOP_SERVICES) return counter_get(&figures->jobs) > 0;
    return core->phase == PHASE_CLOSE_CLIENTS && counter_get(&figures->clients) > 0;
}

static void settle_drains(tyd_runtime *runtime, uint64_t asked) {
    struct drain_desk *desk = &runtime->commons.drains;
    uint64_t settled = atomic_load(&desk->settled);
    while (settled < asked && !atomic_compare_exchange_weak(&desk->settled, &settled, asked))
        continue;
    drains_announce(&runtime->commons);
}

void quiet_report(struct core *core) {
    tyd_runtime *runtime = core->runtime;
    uint64_t asked = atomic_load(&runtime->commons.drains.asked);
    bool is_running = core->phase == PHASE_RUNNING;
    if (LIKELY(is_running && asked == atomic_load(&runtime->commons.drains.settled))) return;
    if (is_waiting_for_something(core)) return;

    /* A drain excuses its callers, which may be on other cores: only the sum has a meaning. */
    const metrics *figures = &core->shard->metrics;
    uint64_t held = counter_get(&figures->awaits) + counter_get(&figures->awaits_queued) +
                    counter_get(&figures->actors_restarting);
    atomic_store(&core->held_actors, (int64_t)held - (int64_t)core->shard->fibers.excused);
    atomic_store(&core->quiet_mark, counter_get(&figures->steps) << PHASE_BITS | core->phase);
    if (!is_running) {
        sem_post(&runtime->news);
    } else if (all_are_quiet(runtime, PHASE_RUNNING)) {
        settle_drains(runtime, asked);
    }
}

/* One step of a core. */
#include "runtime/step.h"

#include "net/client/gateway.h"
#include "runtime/phases.h"
#include "runtime/quiescence.h"
#include "runtime/subsystems.h"

void core_attach(struct core *core, struct reactor *reactor) {
    core->shard.reactor = core->shard.bell.reactor = reactor;
    gateway_init(&core->gateway, &core->shard, &core->runtime->admission);
}

static inline void relax_cpu(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Waking a core costs microseconds on both sides, and one message often follows another. */
static bool spin_for_work(struct shard *shard, tyd_time deadline) {
    struct reactor *reactor = shard->reactor;
    tyd_time until = MIN(deadline, shard_now(shard) + shard_limits(shard)->spin);
    do {
        if (subsystems_have_news(shard)) return true;
        relax_cpu();
    } while (reactor->ops->now(reactor) < until);
    return false;
}

/* Envelopes, timers and connections count at their highest, since their pools keep that. */
static void count_memory(struct core *core) {
    struct shard *shard = &core->shard;
    const wheel *clock = &shard->timers->all.wheel;
    size_t lines =
        shard->envelopes.carved + clock->timers.highest + counter_get(&shard->metrics.actors);
    counter_set(&shard->metrics.memory_bytes,
                lines * CACHE_LINE + shard->states.bytes + shard->heap.cached_bytes +
                    clock->chunks.carved * sizeof(wheel_chunk) +
                    shard->extras.highest * sizeof(struct actor_extras) +
                    core->gateway.transport.connections.highest * sizeof(struct connection) +
                    core->gateway.clients.highest * sizeof(struct client));
}

/* Does the step's work, and returns when there will be more, short of news from outside. */
static tyd_time work(struct core *core) {
    struct shard *shard = &core->shard;
    uint64_t crossings = counter_get(&shard->metrics.crossings);
    subsystems_serve(shard);
    count_memory(core);
    bool has_turns = shard->first_ready && !shard->is_suspended;
    tyd_time deadline = has_turns ? DO_NOT_WAIT : subsystems_deadline(shard);
    if (deadline <= shard_now(shard)) return DO_NOT_WAIT;

    /* Sends queued in the reactor go out with its wait, and must not sit through a spin. */
    bool heard_from_cores = counter_get(&shard->metrics.crossings) != crossings;
    bool may_spin =
        heard_from_cores && core->runtime->is_pinned && !core->gateway.transport.has_written;
    return may_spin && spin_for_work(shard, deadline) ? DO_NOT_WAIT : deadline;
}

/* Says that the core sleeps, then looks once more: whoever gave it work before that saw no need to
 * wake it. */
static bool fall_asleep(struct core *core) {
    struct shard *shard = &core->shard;
    atomic_store(&shard->bell.is_asleep, true);
    bool has_news = atomic_load(&core->runtime->phase) != core->shard.phase ||
                    phases_may_listen(core) ||
                    (core->shard.phase >= PHASE_RUNNING && subsystems_have_news(shard));
    if (has_news) atomic_store(&shard->bell.is_asleep, false);
    return !has_news;
}

tyd_time core_step(struct core *core, tyd_time deadline) {
    struct shard *shard = &core->shard;
    struct reactor *reactor = shard->reactor;
    reactor->ops->wait(reactor, deadline);
    if (deadline != DO_NOT_WAIT) {
        atomic_store(&shard->bell.is_asleep, false);
        counter_add(&shard->metrics.wakeups, 1);
    }
    watchdog_rouse(&core->runtime->watchdog);
    quiescence_retract(core);
    counter_add(&shard->metrics.steps, 1);
    profile_begin_step(shard);

    phases_catch_up(core);
    reactor->ops->dispatch(reactor);
    deadline = core->shard.phase >= PHASE_RUNNING ? work(core) : TYD_FOREVER;
    if (UNLIKELY(core->is_cold || core->is_to_listen)) phases_warm_up(core);
    core->queries.core_is_busy = deadline == DO_NOT_WAIT;
    if (core->queries.core_is_busy || !fall_asleep(core)) return DO_NOT_WAIT;
    quiescence_report(core);
    return deadline;
}

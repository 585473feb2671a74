/* One step of a core. */
#include "runtime/step.h"

#include "job/jobs.h"
#include "message/core_rings.h"
#include "net/client/client.h"
#include "request/drains.h"
#include "request/waits.h"
#include "runtime/phases.h"
#include "runtime/quiescence.h"
#include "scheduler/posts.h"
#include "timer/actor_timers.h"
#include "timer/calendar_timers.h"
#include "turn/run.h"

void core_attach(struct core *core, struct reactor *reactor) {
    core->shard->reactor = reactor;
    gateway_init(&core->gateway, core->shard, &core->runtime->admission);
}

void core_destroy(struct core *core) {
    struct shard *shard = core->shard;
    if (!shard) return;
    core_queries_free(&core->queries);
    if (shard->reactor) gateway_destroy(&core->gateway);
    records_free(&core->records);
    shard_destroy(shard);
}

static bool others_have_work_for(struct shard *shard) {
    return core_rings_have_work(shard) || posts_have_work(shard) || jobs_have_returned(shard) ||
           drains_have_news(shard) || shared_data_has_news(shard) || catalog_switch_has_news(shard);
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
        if (others_have_work_for(shard)) return true;
        relax_cpu();
    } while (reactor->ops->now(reactor) < until);
    return false;
}

/* Envelopes, timers and connections count at their highest, since their pools keep that. */
static void count_memory(const struct core *core) {
    struct shard *shard = core->shard;
    const wheel *clock = &shard->timers.wheel;
    size_t lines =
        shard->envelopes.carved + clock->timers.highest + counter_get(&shard->metrics.actors);
    counter_set(&shard->metrics.memory_bytes,
                lines * CACHE_LINE + shard->states.bytes + shard->heap.cached_bytes +
                    clock->chunks.carved * sizeof(wheel_chunk) +
                    shard->extras.highest * sizeof(struct actor_extras) +
                    core->gateway.connections.highest * sizeof(struct connection) +
                    core->gateway.clients.highest * sizeof(struct client));
}

/* Does the step's work, and returns when there will be more, short of news from outside. */
static tyd_time work(struct core *core) {
    struct shard *shard = core->shard;
    if (UNLIKELY(catalog_switch_has_news(shard))) catalog_switch_follow(shard);
    bool heard_from_cores = core_rings_receive(shard) > 0;
    posts_receive(shard);
    jobs_receive(shard);
    shared_data_follow(shard); /* after the mail, whose senders may have seen them */
    if (!list_is_empty(&shard->calendar_timers)) calendar_timers_follow_clock(shard);
    actor_timers_fire(shard);
    if (UNLIKELY(core_queries_have_work(&core->queries))) core_queries_serve(core, core->was_busy);
    shard_run(shard);
    records_serve(&core->records);
    drains_serve(shard);
    waits_arm(shard);
    gateway_flush(&core->gateway);
    core_rings_flush(shard);
    count_memory(core);
    profile_end_step(shard);

    if (shard->first_ready) return DO_NOT_WAIT;
    tyd_time for_clients = gateway_deadline(&core->gateway);
    tyd_time for_timers = timers_next_deadline(&shard->timers);
    tyd_time for_records = records_deadline(&core->records);
    tyd_time deadline = MIN(MIN(for_clients, for_timers), for_records);
    if (deadline <= shard_now(shard)) return DO_NOT_WAIT;

    /* Sends that are queued in the reactor go out with its wait, and must not sit through a spin.
     */
    bool may_spin = heard_from_cores && core->runtime->is_pinned && !core->gateway.has_written;
    return may_spin && spin_for_work(shard, deadline) ? DO_NOT_WAIT : deadline;
}

/* Says that the core sleeps, then looks once more: whoever gave it work before that saw no need to
 * wake it. */
static bool fall_asleep(struct core *core) {
    struct shard *shard = core->shard;
    atomic_store(&shard->is_asleep, true);
    bool has_news = atomic_load(&core->runtime->phase) != core->phase || phases_may_listen(core) ||
                    (core->phase >= PHASE_RUNNING &&
                     (others_have_work_for(shard) || core_queries_have_work(&core->queries)));
    if (has_news) atomic_store(&shard->is_asleep, false);
    return !has_news;
}

tyd_time core_step(struct core *core, tyd_time deadline) {
    struct shard *shard = core->shard;
    struct reactor *reactor = shard->reactor;
    reactor->ops->wait(reactor, deadline);
    if (deadline != DO_NOT_WAIT) {
        atomic_store(&shard->is_asleep, false);
        counter_add(&shard->metrics.wakeups, 1);
    }
    watchdog_rouse(&core->runtime->watchdog);
    quiescence_retract(core);
    counter_add(&shard->metrics.steps, 1);
    profile_begin_step(shard);

    phases_catch_up(core);
    reactor->ops->dispatch(reactor);
    deadline = core->phase >= PHASE_RUNNING ? work(core) : TYD_FOREVER;
    if (UNLIKELY(core->is_cold || core->is_to_listen)) phases_warm_up(core);
    core->was_busy = deadline == DO_NOT_WAIT;
    if (core->was_busy || !fall_asleep(core)) return DO_NOT_WAIT;
    quiescence_report(core);
    return deadline;
}

/* Lists a core's subsystems, in the order that a step serves them. */
#include "runtime/subsystems.h"

#include "base/script.h"
#include "cluster/border.h"
#include "cluster/outbox.h"
#include "event/events.h"
#include "lifecycle/restart.h"
#include "message/core_rings.h"
#include "net/client/gateway.h"
#include "net/client/login_actors.h"
#include "persist/gate.h"
#include "persist/idle.h"
#include "persist/records.h"
#include "persist/transaction.h"
#include "request/deadlines.h"
#include "request/drains.h"
#include "request/subsystem.h"
#include "runtime/wiring.h"
#include "scheduler/arrivals.h"
#include "scheduler/fiber_pool.h"
#include "scheduler/shared_data.h"
#include "scheduler/validate.h"
#include "timer/actor_timers.h"
#include "turn/run.h"

bool subsystems_init(struct core *core, tyd_runtime *runtime, uint32_t index, uint64_t seed,
                     tyd_time now) {
    struct shard *shard = &core->shard;
    bool has_memory = shard_init(shard, &runtime->shared, index, seed);
    core->runtime = runtime;
    shard->wiring = &wiring;
    shard->turns = &core->turns;
    shard->queries = &core->queries;
    catalog_switch_init(&core->switching, shard, &runtime->loaded_code.for_cores);
    fibers_init(shard);
    profile_init(&core->profile, shard);
    jobs_init(&core->jobs, shard, &runtime->workers, &runtime->store.queue);
    actor_timers_init(&core->timers, shard, &runtime->zones, now);
    requests_init(&core->requests, shard, &runtime->drains);
    heirs_init(&core->heirs, shard);
    events_init(&core->events, shard, runtime->audiences);
    records_init(&core->records, shard, &runtime->persistence);
    return has_memory;
}

static void look_at_rings(struct shard *shard) {
    core_rings_look(&shard->rings);
}

static void flush_rings(struct shard *shard) {
    core_rings_flush(&shard->rings);
}

static bool rings_have_work(struct shard *shard) {
    return core_rings_have_work(&shard->rings);
}

static bool rings_are_idle(const struct shard *shard) {
    return shard->rings.outgoing == 0;
}

/* An alarm that no fiber waits for ends the delay before a restart. */
static bool on_deadline(struct shard *shard, struct actor_timer *own, uint32_t index) {
    struct actor *actor = actor_at(shard, own->owner);
    if (own->base.role != ROLE_ALARM || waiting_fiber(shard, actor))
        return deadline_pass(shard, own, index);
    actor_timer_end(shard, own, index);
    restart_wake(shard, actor);
    return false;
}

static void fire_timers(struct shard *shard) {
    actor_timers_fire(shard, on_deadline);
}

static bool has_garbage(const struct shard *shard) {
    return UNLIKELY(shard->interpreter) && shard->interpreter->has_garbage;
}

static void collect_garbage(struct shard *shard) {
    if (has_garbage(shard)) shard->interpreter->collect(shard->interpreter);
}

static tyd_time garbage_deadline(struct shard *shard) {
    return has_garbage(shard) ? shard_now(shard) : TYD_FOREVER;
}

static void free_interpreter(struct shard *shard) {
    if (shard->interpreter) shard->interpreter->free(shard->interpreter);
}

/* Mail is looked at before the catalog, and taken before shared data, since its senders may have
 * seen the latest of both. */
static const struct subsystem {
    void (*serve)(struct shard *shard);
    bool (*has_news)(struct shard *shard);
    tyd_time (*deadline)(struct shard *shard);
    bool (*is_idle)(const struct shard *shard);
    void (*validate)(const struct shard *shard);
    void (*free)(struct shard *shard);
} subsystems[] = {
    {.serve = look_at_rings, rings_have_work},
    {catalog_switch_follow, catalog_switch_has_news, .validate = catalog_switch_validate},
    {.serve = rings_receive},
    {.serve = posts_receive, posts_have_work},
    {jobs_receive, jobs_have_returned, .is_idle = jobs_are_idle, jobs_validate, jobs_free},
    {gate_serve, gate_has_news, .is_idle = gate_is_idle, gate_validate},
    {shared_data_follow, shared_data_has_news, .free = shared_data_free},
    {fire_timers, .deadline = actor_timers_deadline, .validate = actor_timers_validate,
     actor_timers_free},
    {core_queries_serve, core_queries_have_work, .free = core_queries_free},
    {.free = transactions_free},
    {border_serve, border_has_news, border_deadline, border_is_idle, .validate = border_validate},
    {login_actors_catch_up, .deadline = login_actors_deadline},
    {turns_run, .validate = scheduler_validate, fibers_free},
    {catalog_switch_sweep, .deadline = catalog_switch_deadline},
    {.is_idle = restarts_are_idle, restarts_validate},
    {.validate = heirs_validate, heirs_free},
    {.validate = events_validate, events_free},
    {records_serve, idle_has_news, records_deadline, records_are_idle, records_validate,
     records_free},
    {requests_serve, drains_have_news, .is_idle = requests_are_idle, requests_validate,
     requests_free},
    {gateway_flush, .deadline = gateway_deadline, gateway_is_idle, gateway_validate, gateway_free},
    {outboxes_flush, .free = border_free},
    {flush_rings, .is_idle = rings_are_idle},
    {.serve = core_queries_check_waits},
    {collect_garbage, .deadline = garbage_deadline, .free = free_interpreter},
    {profile_end_step, .free = profile_free},
    {.free = shard_free},
};

/* Unrolled, so that each call is a direct one. */
#define FOR_EACH_WITH(member)                                             \
    _Pragma("GCC unroll 32") for (size_t i = 0; i < COUNT_OF(subsystems); \
                                  i++) if (subsystems[i].member)

void subsystems_free(struct shard *shard) {
    FOR_EACH_WITH(free) subsystems[i].free(shard);
}

void subsystems_serve(struct shard *shard) {
    FOR_EACH_WITH(serve) subsystems[i].serve(shard);
}

tyd_time subsystems_deadline(struct shard *shard) {
    tyd_time earliest = TYD_FOREVER;
    FOR_EACH_WITH(deadline) {
        tyd_time deadline = subsystems[i].deadline(shard);
        earliest = MIN(earliest, deadline);
    }
    return earliest;
}

bool subsystems_have_news(struct shard *shard) {
    FOR_EACH_WITH(has_news) {
        if (subsystems[i].has_news(shard)) return true;
    }
    return false;
}

bool subsystems_are_idle(const struct shard *shard) {
    FOR_EACH_WITH(is_idle) {
        if (!subsystems[i].is_idle(shard)) return false;
    }
    return true;
}

void subsystems_validate(const struct shard *shard) {
    FOR_EACH_WITH(validate) subsystems[i].validate(shard);
}

/* What a core does on entering each phase of start-up and shutdown. */
#include "runtime/phases.h"

#include "cluster/border.h"
#include "diagnostics/shutdown_report.h"
#include "lifecycle/module_hooks.h"
#include "lifecycle/stop.h"
#include "net/client/gateway.h"
#include "net/transport/transport.h"
#include "request/waits.h"
#include "scheduler/shared_data.h"
#include "turn/run.h"

/* For a client to take its last replies. */
#define CLIENT_PATIENCE TYD_SEC(1)

static void start_modules(struct core *core) {
    struct shard *shard = &core->shard;
    tyd_status status = TYD_OK;
    while (status == TYD_OK && shard->modules_started < shard->catalog->module_count)
        status = module_start_next(shard, &core->start_error);
    atomic_store(&core->start_status, status);
}

/* An actor that has run its stop hooks, and only waits for the disk, will run no more. */
static bool may_run_game_code(struct shard *shard) {
    FOR_EACH_ACTOR (actor, &shard->actors) {
        if (actor->parts_started > 0 || actor->flags & ACTOR_HAS_FIBER ||
            !(actor->flags & ACTOR_STOPPING))
            return true;
    }
    return counter_get(&shard->metrics.jobs) > 0;
}

static void stop_modules(struct core *core) {
    struct shard *shard = &core->shard;
    /* Shutdown is out of time, and what is still running may need what the hooks would free. */
    if (may_run_game_code(shard)) return;
    while (shard->modules_started > 0) module_stop_last(shard);
}

/* The service of this type, if it lives on this core. */
static struct actor *own_service(struct shard *shard, const struct actor_type *type) {
    if (type->def.route != TYD_SERVICE || type_is_retired(type)) return NULL;
    return actor_find(shard, names_find(&shard->shared->names, type->def.name).bits);
}

static bool has_failed_service(struct core *core) {
    const struct shard *shard = &core->shard;
    if (!shard->turns->failed_service.type) return false;
    atomic_store(&core->start_status, fail_to_start(&core->start_error, shard, "service",
                                                    shard->turns->failed_service.type->name,
                                                    shard->turns->failed_service.status));
    return true;
}

static bool has_cold_service(struct shard *shard) {
    const struct catalog *catalog = shard->catalog;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor *service = own_service(shard, catalog->types[i]);
        bool starts_late = service && (service->type->hook_awaits[HOOK_START] ||
                                       type_roams(shard->shared, service->type));
        if (starts_late && service->parts_started < service->type->part_count) return true;
    }
    return border_is_cold(shard);
}

static void start_services(struct core *core) {
    struct shard *shard = &core->shard;
    const struct catalog *catalog = shard->catalog;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        struct actor *service = own_service(shard, catalog->types[i]);
        if (service) turn_start_early(shard, service);
        if (has_failed_service(core)) return;
    }
    core->is_cold = has_cold_service(shard);
    core->is_to_listen = shard->core == 0 && core->runtime->admission.listeners.count > 0;
    atomic_fetch_add(&core->runtime->cold_cores, core->is_cold);
}

void phases_warm_up(struct core *core) {
    tyd_runtime *runtime = core->runtime;
    if (core->shard.phase != PHASE_RUNNING) return;
    if (core->is_cold && has_failed_service(core)) {
        core->is_cold = false;
        atomic_store(&runtime->start_has_failed, true);
        sem_post(&runtime->news);
    } else if (core->is_cold && core->shard.is_suspended) {
        sem_post(&runtime->news); /* it may have been expelled */
    } else if (core->is_cold && !has_cold_service(&core->shard)) {
        core->is_cold = false;
        atomic_fetch_sub(&runtime->cold_cores, 1);
        sem_post(&runtime->news);
        shard_wake(runtime->shared.shards[0]);
    }
    if (!phases_may_listen(core)) return;
    core->is_to_listen = false;
    acceptor_open(&core->gateway.transport.acceptor);
}

/* Leaves handlers whose sleeps are cancelled the last fifth of the phase to unwind in. */
static void limit_waits(struct core *core) {
    tyd_time now = shard_now(&core->shard), deadline = atomic_load(&core->runtime->phase_deadline);
    if (deadline == core->phase_deadline) return;
    core->phase_deadline = deadline;
    waits_set_horizon(&core->shard, now + (deadline - now) / 5 * 4);
}

/* Those that have a stop hook, or only those whose hook can ask others. */
static void rest_persistent_actors(struct shard *shard, bool only_awaiting) {
    FOR_EACH_ACTOR (actor, &shard->actors) {
        const struct actor_type *type = actor->type;
        bool is_awake = actor->parts_started == type->part_count && !(actor->flags & ACTOR_ENDING);
        if (type->def.is_persistent && is_awake &&
            (only_awaiting ? type->hook_awaits : type->has_hook)[HOOK_STOP])
            actor_stop(shard, actor);
    }
}

static void stop_actors(struct shard *shard) {
    FOR_EACH_ACTOR (actor, &shard->actors) {
        if (phase_that_stops(actor->type) <= shard->phase) actor_stop(shard, actor);
    }
}

static void enter(struct core *core) {
    bool has_failed = atomic_load(&core->runtime->start_has_failed);
    tyd_duration patience = MIN(CLIENT_PATIENCE, shard_limits(&core->shard)->shutdown_timeout / 10);
    switch (core->shard.phase) {
    case PHASE_START_MODULES:
        if (!has_failed) start_modules(core);
        break;
    case PHASE_START_SERVICES:
        if (!has_failed) start_services(core);
        break;
    case PHASE_DRAIN: gateway_stop_input(&core->gateway); break;
    case PHASE_REST_GATHERERS: rest_persistent_actors(&core->shard, true); break;
    case PHASE_REST_BEFORE_SERVICES:
    case PHASE_REST_AFTER_SERVICES: rest_persistent_actors(&core->shard, false); break;
    case PHASE_STOP_CLIENTS_ACTORS:
    case PHASE_STOP_ACTORS:
    case PHASE_STOP_SERVICES:
    case PHASE_STOP_PERSISTENT: stop_actors(&core->shard); break;
    case PHASE_STOP_MODULES: stop_modules(core); break;
    case PHASE_CLOSE_CLIENTS: transport_dismiss_all(&core->gateway.transport, patience / 2); break;
    case PHASE_SETTLE_ACTORS:
    case PHASE_SETTLE_SERVICES:
    case PHASE_SETTLE_PERSISTENT:
    case PHASE_CREATED:
    case PHASE_RUNNING:
    case PHASE_DONE: break;
    }
}

void phases_catch_up(struct core *core) {
    runtime_phase target = atomic_load(&core->runtime->phase);
    while (UNLIKELY(core->shard.phase < target)) {
        bool has_overrun = core->shard.phase >= PHASE_RUNNING &&
                           core->shard.phase == atomic_load(&core->runtime->overran);
        if (has_overrun) shutdown_report(&core->shard);
        core->shard.phase++;
        shared_data_follow(&core->shard);
        catalog_switch_follow(&core->shard);
        activity_set_running(&core->shard.activity, true);
        enter(core);
        activity_set_running(&core->shard.activity, false);
    }
    if (UNLIKELY(core->shard.phase >= PHASE_DRAIN)) limit_waits(core);
}

void phases_announce(tyd_runtime *runtime, runtime_phase phase) {
    atomic_store(&runtime->phase, phase);
    shards_wake(&runtime->shared);
}

/* Gives each phase of shutdown its time, which starts afresh whenever saving has come further. */
#include "host/shutdown.h"

#include <inttypes.h>

#include "common/error.h"
#include "host/node.h"
#include "persist/records.h"
#include "runtime/phases.h"
#include "runtime/quiescence.h"

enum { LOOKS_IN_TIMEOUT = 100 };

static const struct phase_plan {
    runtime_phase phase;
    int percent; /* of the timeout, by when it should be over: later phases get their turn too */
    const char *task;
} plan[] = {
    {PHASE_DRAIN, 50, "draining mailboxes"},
    {PHASE_REST_GATHERERS, 70, "stopping persistent actors"},
    {PHASE_SETTLE_ACTORS, 72, "draining mailboxes"},
    {PHASE_STOP_CLIENTS_ACTORS, 78, "stopping actors"},
    {PHASE_STOP_ACTORS, 80, "stopping actors"},
    {PHASE_REST_BEFORE_SERVICES, 82, "stopping persistent actors"},
    {PHASE_SETTLE_SERVICES, 83, "draining mailboxes"},
    {PHASE_STOP_SERVICES, 88, "stopping services"},
    {PHASE_REST_AFTER_SERVICES, 89, "stopping persistent actors"},
    {PHASE_SETTLE_PERSISTENT, 90, "draining mailboxes"},
    {PHASE_STOP_PERSISTENT, 92, "saving, or waiting for work"},
    {PHASE_STOP_MODULES, 94, "stopping modules"},
    {PHASE_CLOSE_CLIENTS, 100, "closing clients"},
};

typedef struct {
    uint64_t left; /* to do, in no unit. An actor that stops may leave a save, so it counts twice */
    uint64_t served; /* by the store */
    uint64_t loaded;
} tally;

static tally take_tally(const struct runtime_shared *shared) {
    tally sum = {0};
    for (uint32_t i = 0; i < shared->core_count; i++) {
        const metrics *of = &shared->shards[i]->metrics;
        sum.left += 2 * (counter_get(&of->actors) + counter_get(&of->persistent_actors)) +
                    counter_get(&of->unsaved) + counter_get(&of->store_requests) +
                    counter_get(&of->mailbox_depth) + counter_get(&of->mailbox_parked);
        sum.served += counter_get(&of->store_requests_done) - counter_get(&of->store_failures);
        sum.loaded += counter_get(&of->persistent_actors);
    }
    return sum;
}

typedef struct {
    tally last;
    uint64_t peak;
    uint64_t low; /* since that peak */
} progress;

/* Timers can keep the store busy for ever, so only less work than before counts. */
static bool has_come_further(progress *self, tally now) {
    bool is_saving = now.served != self->last.served || now.loaded < self->last.loaded;
    self->last = now;
    if (now.left > self->peak) self->peak = self->low = now.left;
    if (!is_saving || now.left >= self->low) return false;
    self->low = now.left;
    return true;
}

static bool go_through(tyd_runtime *runtime, const struct phase_plan *stage, tyd_time *began) {
    tyd_duration timeout = runtime->shared.limits.shutdown_timeout;
    tally first = take_tally(&runtime->shared);
    progress so_far = {first, first.left, first.left};
    for (;;) {
        tyd_time deadline = time_after(*began, timeout / 100 * stage->percent);
        tyd_time look = time_after(runtime->driver->now(runtime), timeout / LOOKS_IN_TIMEOUT);
        atomic_store(&runtime->phase_deadline, deadline);
        if (atomic_load(&runtime->phase) != stage->phase) phases_announce(runtime, stage->phase);
        bool is_through = quiescence_await(runtime, stage->phase, MIN(look, deadline));
        if (has_come_further(&so_far, take_tally(&runtime->shared))) {
            *began = runtime->driver->now(runtime);
        } else if (look >= deadline) {
            return is_through;
        }
        if (is_through || node_is_expelled(runtime)) return true;
    }
}

/* Each core names its own stragglers as it goes on. One that is stuck can't, so this names its
 * code. */
static tyd_status overrun(tyd_runtime *runtime, const struct phase_plan *stage, tyd_error *error) {
    atomic_store(&runtime->overran, stage->phase);
    uint32_t index = 0;
    while (index + 1 < runtime->shared.core_count &&
           core_is_quiet(&runtime->cores[index], stage->phase))
        index++;
    const struct activity *activity = &runtime->shared.shards[index]->activity;
    activity_entry last = activity_recall(activity, 0);
    bool is_running = atomic_load(&activity->is_running) && last.handler;
    char text[ACTIVITY_TEXT_SIZE];
    return FAIL(error, TYD_TIMEOUT, "shutdown ran out of time: core %u was still %s%s%s", index,
                stage->task, is_running ? ", during " : "",
                is_running ? activity_describe(last, text) : "");
}

static void report_losses(tyd_runtime *runtime) {
    uint64_t lost = 0, unknown = 0;
    for (uint32_t i = 0; i < runtime->shared.core_count; i++) {
        struct core *core = &runtime->cores[i];
        const metrics *counts = &core->shard.metrics;
        if (atomic_load(&core->has_ended)) {
            lost += records_count_lost(&core->shard);
        } else {
            unknown += counter_get(&counts->persistent_actors);
        }
    }
    if (lost > 0)
        tyd_runtime_log(runtime, TYD_LOG_ERROR,
                        "persistent actors with changes that are not on the disk: %" PRIu64, lost);
    if (unknown > 0)
        tyd_runtime_log(
            runtime, TYD_LOG_ERROR,
            "persistent actors on a stuck core, whose changes may be lost: up to %" PRIu64,
            unknown);
}

tyd_status shut_down(tyd_runtime *runtime, runtime_phase first, tyd_error *error) {
    loaded_code_seal(&runtime->loaded_code);
    tyd_status status = TYD_OK;
    tyd_time began = runtime->driver->now(runtime);
    for (const struct phase_plan *stage = plan; stage < plan + COUNT_OF(plan); stage++) {
        if (stage->phase < first || node_is_expelled(runtime)) continue;
        /* Whatever has gone wrong before, the last saves get all their time. */
        if (stage->phase == PHASE_STOP_PERSISTENT && runtime->persistence.has_types)
            began = runtime->driver->now(runtime);
        if (!go_through(runtime, stage, &began) && status == TYD_OK)
            status = overrun(runtime, stage, error);
    }
    if (node_is_expelled(runtime))
        status = FAIL(error, TYD_UNAVAILABLE,
                      "the node is out of the cluster, so it saves nothing more");
    phases_announce(runtime, PHASE_DONE);
    runtime->is_abandoned = !runtime->driver->join(runtime, status == TYD_OK);
    if (status != TYD_OK) report_losses(runtime);
    node_leave(runtime);
    return status;
}

tyd_status tyd_runtime_stop(tyd_runtime *runtime, tyd_error *error) {
    if (!runtime) return FAIL(error, TYD_INVALID, "the runtime is NULL");
    if (atomic_load(&runtime->phase) != PHASE_RUNNING) return TYD_OK;
    tyd_error cause;
    tyd_status drained = runtime->shared.cluster ? tyd_cluster_drain(runtime, &cause) : TYD_OK;
    if (drained == TYD_TIMEOUT) tyd_runtime_log(runtime, TYD_LOG_WARNING, "%s", cause.message);
    return shut_down(runtime, PHASE_DRAIN, error);
}

/* Leads a node through handing its work to the others. */
#include "cluster/expulsion.h"
#include "common/error.h"
#include "runtime/runtime.h"

#define LOOK_DELAY TYD_MS(10)

typedef struct {
    bool is_draining; /* as the view has it */
    bool has_takers;
    bool has_newcomers; /* that are starting */
    uint64_t left;      /* buckets and clients */
} progress;

static progress look(struct cluster *self) {
    const uint32_t own = self->shared->node;
    progress seen = {0};
    pthread_mutex_lock(&self->lock);
    seen.is_draining = self->view.members[own].state == TYD_NODE_DRAINING;
    FOR_EACH_MEMBER (node, &self->view) {
        seen.has_takers |= node != own && self->view.members[node].state == TYD_NODE_ACTIVE;
        seen.has_newcomers |= self->view.members[node].state == TYD_NODE_STARTING;
    }
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
        seen.left += self->view.owners[bucket] == own;
    pthread_mutex_unlock(&self->lock);
    for (uint32_t core = 0; core < self->shared->core_count; core++)
        seen.left += atomic_load(&self->shared->shards[core]->border->movable);
    return seen;
}

static void pause_for(tyd_runtime *runtime, tyd_duration duration) {
    const tyd_time until = runtime->driver->now(runtime) + duration;
    sem_t never;
    sem_init(&never, 0, 0);
    while (runtime->driver->now(runtime) < until) runtime->driver->await(runtime, &never, until);
    sem_destroy(&never);
}

/* One that has just said that it is ready may not have that state in this node's view yet. */
static bool await_takers(tyd_runtime *runtime, struct cluster *self) {
    const tyd_time deadline = cluster_now(self) + cluster_lease(self) / 3;
    for (;; pause_for(runtime, LOOK_DELAY)) {
        progress seen = look(self);
        if (seen.has_takers || !seen.has_newcomers || cluster_now(self) >= deadline)
            return seen.has_takers;
    }
}

static tyd_status hand_over(tyd_runtime *runtime, struct cluster *self, tyd_error *error) {
    tyd_time deadline = 0;
    for (uint64_t least = UINT64_MAX;; pause_for(runtime, LOOK_DELAY)) {
        progress seen = look(self);
        if (atomic_load(&runtime->phase) != PHASE_RUNNING)
            return FAIL(error, TYD_STOPPED, "the node is stopping");
        if (cluster_now(self) >= atomic_load(&self->valid_until) || atomic_load(&self->is_expelled))
            return FAIL(error, TYD_UNAVAILABLE,
                        "the node has no lease, so it can hand nothing over");
        if (seen.is_draining && seen.left == 0) return TYD_OK;
        if (!seen.has_takers)
            return FAIL(error, TYD_UNAVAILABLE, "the other nodes have gone, or are draining too");
        if (seen.left < least)
            deadline = time_after(cluster_now(self), runtime->shared.limits.shutdown_timeout);
        least = MIN(least, seen.left);
        if (cluster_now(self) >= deadline)
            return FAIL(error, TYD_TIMEOUT, "%llu buckets and clients could not be handed over",
                        (unsigned long long)seen.left);
    }
}

tyd_status tyd_cluster_drain(tyd_runtime *runtime, tyd_error *error) {
    if (!runtime) return FAIL(error, TYD_INVALID, "the runtime is NULL");
    struct cluster *self = runtime->shared.cluster;
    if (!self) return FAIL(error, TYD_NOT_FOUND, "this server is no node of a cluster");
    if (atomic_load(&runtime->phase) != PHASE_RUNNING)
        return FAIL(error, TYD_STOPPED, "the node is not running");
    if (atomic_load(&self->is_expelled))
        return FAIL(error, TYD_UNAVAILABLE, "the node is out of the cluster");
    if (!atomic_load(&self->is_draining) && !await_takers(runtime, self))
        return FAIL(error, TYD_REFUSED, "no other node is active, to take this one's work");
    if (!atomic_exchange(&self->is_draining, true))
        CLUSTER_LOG(self, TYD_LOG_INFO, "handing this node's work to the others");
    errand_rouse(&self->membership);
    TYD_TRY(hand_over(runtime, self, error));
    /* What the others send before they have read the view must still go back to them. */
    pause_for(runtime, cluster_period(self));
    return TYD_OK;
}

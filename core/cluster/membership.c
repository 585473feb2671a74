/* Reads the view, and proposes changes to it. */
#include "cluster/membership.h"

#include "cluster/audiences.h"
#include "cluster/expulsion.h"
#include "cluster/lease.h"
#include "cluster/link.h"
#include "cluster/peers.h"
#include "cluster/plan.h"
#include "common/error.h"

enum { TRIES_MAX = 200 };

/* After another node's change has come first. */
#define RETRY_DELAY_MAX TYD_MS(20)

static tyd_status read_draft(struct cluster *self) {
    stored_view stored;
    TYD_TRY(self->leases->ops->read(self->leases, &stored));
    self->stored_version = stored.last_version;
    return view_read(&self->draft, stored.version, stored.bytes)
               ? TYD_OK
               : FAIL(&self->leases->fault, TYD_STORE_FAILED, "the cluster's view is damaged");
}

static tyd_status propose(struct cluster *self, view_change change) {
    tyd_writer writer = tyd_writer_of(NULL, 0);
    view_write(&self->draft, &writer);
    writer = tyd_writer_of(malloc(writer.size), writer.size);
    if (!writer.data) return FAIL(&self->leases->fault, TYD_STORE_FAILED, "out of memory");
    view_write(&self->draft, &writer);
    change.bytes = tyd_written(&writer);
    change.era = self->draft.era;
    tyd_status status = self->leases->ops->change(self->leases, &change);
    free(writer.data);
    return status;
}

/* Mail is found in the order of its numbers, so an actor's must go on rising on its next node. */
static void raise_versions(struct cluster *self) {
    uint64_t least = MAX(self->stored_version, self->draft.version);
    least = (least / NODES + 1) * NODES + self->shared->node;
    _Atomic uint64_t *last = &self->store->last_version;
    for (uint64_t seen = atomic_load(last); seen < least;)
        if (atomic_compare_exchange_weak(last, &seen, least)) break;
}

static void adopt_draft(struct cluster *self) {
    raise_versions(self);
    pthread_mutex_lock(&self->lock);
    self->view = self->draft;
    pthread_mutex_unlock(&self->lock);
    atomic_store(&self->version, self->view.version);
}

tyd_status membership_join(struct cluster *self, tyd_wall_time now, tyd_error *error) {
    if (!(self->leases = self->surroundings.open_leases(self, error))) return TYD_STORE_FAILED;
    tyd_status status = TYD_CONFLICT;
    for (uint64_t tries = 0, foreign = 0; status == TYD_CONFLICT && tries < TRIES_MAX; tries++) {
        if ((status = read_draft(self)) != TYD_OK) break;
        if (foreign && foreign == self->draft.version)
            return FAIL(error, TYD_UNSUPPORTED,
                        "the cluster's nodes run release %s, which %s can't work beside; stop "
                        "them all first",
                        self->draft.release, TYD_VERSION);
        foreign = self->draft.protocol != CLUSTER_PROTOCOL ? self->draft.version : 0;
        view_change change;
        uint64_t removed[NODES];
        TYD_TRY(plan_joining(self, &change, removed, now, error));
        self->renew_at = cluster_now(self);
        status = propose(self, change);
    }
    if (status != TYD_OK)
        return FAIL(error, TYD_STORE_FAILED, "can't join the cluster: %s",
                    status == TYD_CONFLICT ? "its view keeps changing"
                                           : self->leases->fault.message);
    self->run = self->draft.version;
    atomic_store(&self->valid_until, cluster_serves_until(self, self->renew_at));
    atomic_store(&self->has_old_view, true);
    adopt_draft(self);
    return TYD_OK;
}

static tyd_status refresh(struct cluster *self) {
    if (!atomic_exchange(&self->has_old_view, false)) return TYD_OK;
    if (lease_note_outcome(self, read_draft(self)) != TYD_OK) {
        atomic_store(&self->has_old_view, true);
        return TYD_STORE_FAILED;
    }
    if (self->draft.members[self->shared->node].run != self->run ||
        self->draft.version < self->view.version)
        return TYD_NOT_FOUND;
    peers_follow(self, &self->draft);
    adopt_draft(self);
    shards_wake(self->shared);
    return TYD_OK;
}

static void tell_peers(struct cluster *self, uint64_t version) {
    parcel news = parcel_of(PARCEL_NEW_VIEW, version, TYD_NO_BODY);
    links_put_for_all(self, &news);
}

/* TYD_CONFLICT if it should look again soon. */
static tyd_status keep_up(struct cluster *self) {
    TYD_TRY(refresh(self));
    self->draft = self->view;
    view_change change;
    uint64_t removed[NODES];
    if (!plan_upkeep(self, &change, removed)) return TYD_OK;
    tyd_status status = lease_note_outcome(self, propose(self, change));
    atomic_store(&self->has_old_view, true);
    if (status == TYD_CONFLICT && change.removed) self->standings_version = 0; /* it may be back */
    TYD_TRY(status);
    self->owes_new_era = false;
    tell_peers(self, change.version);
    errand_rouse(&self->membership);
    return refresh(self);
}

void membership_leave(struct cluster *self) {
    tyd_status status = TYD_CONFLICT;
    for (int tries = 0; status == TYD_CONFLICT && tries < TRIES_MAX; tries++) {
        if (read_draft(self) != TYD_OK || self->draft.members[self->shared->node].run != self->run)
            return;
        view_change change;
        plan_leaving(self, &change);
        status = propose(self, change);
    }
    if (status == TYD_OK) tell_peers(self, self->draft.version);
}

/* It stops serving a period before it gives its keys up. */
static tyd_time resign(struct cluster *self) {
    if (!self->is_resigning) {
        self->is_resigning = true;
        self->renew_at = cluster_now(self) + cluster_period(self);
        atomic_store(&self->valid_until, 0);
        shards_wake(self->shared);
    }
    if (cluster_now(self) < self->renew_at) return self->renew_at;
    membership_leave(self);
    cluster_expel(self, "it can't reach NATS, and other nodes can");
    return TYD_FOREVER;
}

static tyd_status renew_if_due(struct cluster *self) {
    if (cluster_now(self) < self->renew_at)
        return self->fault.message[0] ? TYD_STORE_FAILED : TYD_OK;
    self->owes_new_era |= atomic_exchange(&self->wants_new_era, false);
    if (cluster_now(self) >= self->sweep_at) {
        self->sweep_at = cluster_now(self) + cluster_lease(self);
        audiences_sweep(self);
    }
    return lease_renew(self);
}

tyd_time membership_serve(struct cluster *self) {
    if (atomic_load(&self->is_expelled)) return TYD_FOREVER;
    if (self->is_resigning) return resign(self);
    tyd_status status = atomic_load(&self->store->is_fenced) ? TYD_NOT_FOUND : renew_if_due(self);
    if (status != TYD_NOT_FOUND && atomic_load(&self->is_started)) lease_log_outages(self);
    if (status == TYD_OK && atomic_load(&self->is_started)) {
        if (lease_is_cut_off_alone(self)) return resign(self);
        status = keep_up(self);
    }
    if (status == TYD_NOT_FOUND)
        cluster_expel(self, "the database no longer has its lease, or its commits");
    if (status != TYD_CONFLICT) return self->renew_at;
    return cluster_now(self) + 1 + (tyd_duration)random_below(&self->random, RETRY_DELAY_MAX);
}

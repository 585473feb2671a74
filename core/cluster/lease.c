/* Makes a node's report, and takes in the others'. */
#include "cluster/lease.h"

#include "cluster/expulsion.h"
#include "cluster/stream.h"

static struct persistence *persistence_of(const struct cluster *self) {
    return self->shared->shards[0]->records->shared;
}

static void make_report(struct cluster *self, tyd_time now) {
    tyd_node_report report = self->own; /* nothing else changes it, once it has started */
    tyd_duration busy = self->surroundings.measure(self, &report);
    if (now > self->measured_at && busy >= self->busy_time)
        report.busy_permille =
            (uint32_t)((busy - self->busy_time) * 1000 / (now - self->measured_at) / report.cores);
    self->busy_time = busy;
    self->measured_at = now;
    report.actors = report.clients = report.unreachable = 0;
    report.mail_bytes = atomic_load(&persistence_of(self)->mail_bytes);
    for (uint32_t core = 0; core < report.cores; core++) {
        report.mail_bytes += counter_get(&self->shared->shards[core]->metrics.far_waiting_bytes);
        report.actors += counter_get(&self->shared->shards[core]->metrics.actors);
        report.clients += counter_get(&self->shared->shards[core]->metrics.clients);
    }
    FOR_EACH_PEER (peer, self) {
        report.unreachable += atomic_load(&peer->is_unreachable);
        report.mail_bytes += atomic_load(&peer->backlog);
    }
    report.linked_for = streams_linked_for(self);
    pthread_mutex_lock(&self->lock);
    self->own = report;
    pthread_mutex_unlock(&self->lock);
}

static void take_lease(void *cluster, const lease *one) {
    struct cluster *self = cluster;
    uint32_t node = 1;
    while (node < NODES && self->view.members[node].run != one->run) node++;
    if (node == NODES) return;
    struct standing seen = {one->run, one->age, .read_at = cluster_now(self)};
    tyd_node_report *report = &seen.report;
    if (one->card.size == sizeof *report) memcpy(report, one->card.data, sizeof *report);
    report->name[sizeof report->name - 1] = report->address[sizeof report->address - 1] = '\0';
    report->release[sizeof report->release - 1] = report->builds[sizeof report->builds - 1] = '\0';
    pthread_mutex_lock(&self->lock);
    self->standings[node] = seen;
    pthread_mutex_unlock(&self->lock);
    self->has_lease[node] = true;
}

static void count_far_mail(struct cluster *self) {
    uint64_t all = 0, own = atomic_load(&persistence_of(self)->mail_bytes);
    FOR_EACH_MEMBER (node, &self->view)
        all += self->has_lease[node] ? self->standings[node].report.mail_bytes : 0;
    atomic_store(&persistence_of(self)->far_mail_bytes, all - MIN(all, own));
}

tyd_status lease_note_outcome(struct cluster *self, tyd_status status) {
    bool has_failed = status == TYD_STORE_FAILED;
    tyd_error fault = has_failed ? self->leases->fault : (tyd_error){""};
    self->connected_since =
        has_failed ? TYD_FOREVER : MIN(self->connected_since, cluster_now(self));
    if (!fault.message[0] != !self->fault.message[0])
        CLUSTER_LOG(self, has_failed ? TYD_LOG_ERROR : TYD_LOG_WARNING, "%s%s",
                    has_failed ? "can't renew the lease: " : "the lease is renewed again",
                    fault.message);
    pthread_mutex_lock(&self->lock);
    self->fault = fault;
    pthread_mutex_unlock(&self->lock);
    return status;
}

void lease_log_outages(struct cluster *self) {
    bool is_suspended = cluster_now(self) >= atomic_load(&self->valid_until);
    if (is_suspended != self->was_suspended)
        CLUSTER_LOG(self, is_suspended ? TYD_LOG_ERROR : TYD_LOG_WARNING, "this node %s",
                    is_suspended ? "is suspended, and runs no game code until its lease is renewed"
                                 : "runs game code again");
    self->was_suspended = is_suspended;
    tyd_error fault = self->carrier->ops->fault(self->carrier);
    bool lacks_nats = fault.message[0];
    if (lacks_nats != self->lacked_nats)
        CLUSTER_LOG(self, lacks_nats ? TYD_LOG_ERROR : TYD_LOG_WARNING, "%s",
                    lacks_nats ? fault.message : "NATS is back");
    self->lacked_nats = lacks_nats;
}

tyd_status lease_renew(struct cluster *self) {
    const tyd_time began = cluster_now(self);
    if (began - self->renew_at > cluster_lease(self) / 2) self->connected_since = TYD_FOREVER;
    self->renew_at = began + cluster_period(self);
    if (atomic_load(&self->is_started)) make_report(self, began);
    pthread_mutex_lock(&self->lock);
    const tyd_node_report report = self->own;
    pthread_mutex_unlock(&self->lock);
    memset(self->has_lease, 0, sizeof self->has_lease);
    uint64_t version;
    self->standings_version = 0;
    TYD_TRY(
        lease_note_outcome(self, self->leases->ops->renew(self->leases, self->run, TYD_BODY(report),
                                                          &version, take_lease, self)));
    self->standings_version = self->view.version;
    count_far_mail(self);
    if (version != self->view.version) atomic_store(&self->has_old_view, true);
    tyd_time was = atomic_exchange(&self->valid_until, cluster_serves_until(self, began));
    if (was <= cluster_now(self)) shards_wake(self->shared);
    return TYD_OK;
}

bool lease_is_cut_off_alone(const struct cluster *self) {
    tyd_duration period = cluster_lease(self);
    if (cluster_now(self) - atomic_load(&self->probed_at) < period || !self->standings_version ||
        cluster_now(self) - self->connected_since < period)
        return false;
    FOR_EACH_MEMBER (node, &self->view) {
        const struct standing *other = &self->standings[node];
        if (other->run == self->view.members[node].run && node != self->shared->node &&
            other->age < period / 4 && other->report.linked_for > period)
            return true;
    }
    return false;
}

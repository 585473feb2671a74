/* Describes a node's cluster. */
#include <stdio.h>

#include "cluster/stream.h"
#include "common/error.h"
#include "runtime/runtime.h"

/* NULL until it has joined. */
static struct cluster *cluster_of(const tyd_runtime *runtime) {
    struct cluster *self = runtime->shared.cluster;
    return self && atomic_load(&self->version) ? self : NULL;
}

static void describe_share(const struct view *view, tyd_node_info *info) {
    for (uint32_t bucket = 0; bucket < TYD_BUCKETS; bucket++)
        info->buckets += view->owners[bucket] == info->number;
    for (uint32_t i = 0; i < view->service_count; i++) {
        size_t used = strlen(info->services);
        if (view->owners[TYD_BUCKETS + i] == info->number)
            snprintf(info->services + used, sizeof info->services - used, "%s%s", used ? ", " : "",
                     view->services[i].text);
    }
}

static void describe_link(struct peer *peer, tyd_node_info *info) {
    info->is_reachable = atomic_load(&peer->has_greeted) && !atomic_load(&peer->is_unreachable);
    pthread_mutex_lock(&peer->lock);
    info->backlog_bytes = buffer_size(&peer->stream.unconfirmed);
    info->bytes_sent = peer->stream.confirmed;
    info->bytes_resent = peer->stream.bytes_resent;
    info->bytes_received = peer->stream.received;
    pthread_mutex_unlock(&peer->lock);
}

tyd_status tyd_node_read(tyd_runtime *runtime, size_t index, tyd_node_info *info) {
    if (!runtime || !info) return TYD_INVALID;
    struct cluster *self = cluster_of(runtime);
    if (!self) return TYD_NOT_FOUND;
    *info = (tyd_node_info){0};
    pthread_mutex_lock(&self->lock);
    FOR_EACH_MEMBER (node, &self->view) {
        if (index-- > 0) continue;
        const struct standing *standing = &self->standings[node];
        bool is_own = node == runtime->shared.node;
        *info = (tyd_node_info){node, self->view.members[node].state, .is_reachable = is_own};
        if (standing->run == self->view.members[node].run) {
            info->report = standing->report;
            info->lease_age = standing->age +
                              (self->fault.message[0] ? cluster_now(self) - standing->read_at : 0);
        }
        if (is_own) info->report = self->own;
        describe_share(&self->view, info);
    }
    pthread_mutex_unlock(&self->lock);
    struct peer *peer = cluster_peer(self, info->number);
    if (peer) describe_link(peer, info);
    return info->number ? TYD_OK : TYD_NOT_FOUND;
}

tyd_status tyd_cluster_read(tyd_runtime *runtime, tyd_cluster_info *info) {
    if (!runtime || !info) return TYD_INVALID;
    struct cluster *self = cluster_of(runtime);
    if (!self) return TYD_NOT_FOUND;
    *info = (tyd_cluster_info){runtime->shared.node,
                               .is_suspended = cluster_now(self) >= atomic_load(&self->valid_until),
                               .is_expelled = atomic_load(&self->is_expelled)};
    bool is_started = atomic_load(&self->is_started);
    pthread_mutex_lock(&self->lock);
    memcpy(info->name, self->own.name, sizeof info->name);
    info->state = self->view.members[info->node].state;
    info->database_fault = self->fault;
    if (is_started && self->carrier) info->nats_fault = self->carrier->ops->fault(self->carrier);
    pthread_mutex_unlock(&self->lock);
    if (is_started && !info->nats_fault.message[0] && !streams_linked_for(self))
        error_write(&info->nats_fault, "NATS does not pass on this node's messages");
    return TYD_OK;
}

/* Greets new peers, and settles with those that have gone. */
#include "cluster/peers.h"

#include "cluster/audiences.h"
#include "cluster/expulsion.h"
#include "cluster/far_names.h"
#include "cluster/inbox.h"
#include "cluster/link.h"
#include "cluster/receipts.h"
#include "cluster/spawn_ids.h"

static struct peer *need_peer(struct cluster *self, uint32_t node) {
    struct peer *peer = atomic_load(&self->peers[node]);
    if (peer || !(peer = calloc(1, sizeof *peer))) return peer;
    peer->node = node;
    pthread_mutex_init(&peer->lock, NULL);
    receipts_init(peer);
    atomic_store(&self->peers[node], peer);
    if (node > atomic_load(&self->highest_peer)) atomic_store(&self->highest_peer, node);
    return peer;
}

/* It is told of changes from the moment that it has a run, so none falls between. */
static void greet(struct cluster *self, uint32_t node, uint64_t run) {
    struct peer *peer = need_peer(self, node);
    cluster_need(self, peer != NULL);
    if (!peer) return;
    pthread_mutex_lock(&peer->lock);
    peer->stream = (struct stream){.acknowledge_at = TYD_FOREVER};
    atomic_store(&peer->has_greeted, false);
    atomic_store(&peer->is_unreachable, false);
    atomic_store(&peer->run, run);
    spawn_ids_greet(self, peer);
    pthread_mutex_unlock(&peer->lock);
    far_names_greet(self, peer);
    audiences_greet(self, peer);
    parcel greeting = parcel_of(PARCEL_GREETING, 0, TYD_NO_BODY);
    link_put(self, peer, &greeting);
}

/* Its names go first, so that whoever hears of its end does not find them. */
static void settle(struct cluster *self, struct peer *peer) {
    pthread_mutex_lock(&self->receiving);
    atomic_store(&peer->run, 0);
    buffer_clear(&peer->unsorted, &self->receiving_memory);
    pthread_mutex_unlock(&self->receiving);
    far_names_forget(self, peer->node);
    pthread_mutex_lock(&peer->lock);
    spawn_ids_reclaim(self, peer);
    link_abandon(self, peer);
    map_free(&peer->lost_events);
    atomic_store(&peer->is_losing_events, false);
    heap_free(&peer->memory);
    pthread_mutex_unlock(&peer->lock);
}

static void log_change(struct cluster *self, uint32_t node, const struct member *now) {
    const struct member *was = &self->view.members[node];
    const struct standing *standing = &self->standings[node];
    const char *name = standing->run == was->run ? standing->report.name : "";
    bool has_died = was->run != now->run && was->state == TYD_NODE_ACTIVE;
    const char *news = has_died               ? "has gone without handing over"
                       : was->run != now->run ? "has left the cluster"
                       : was->state == TYD_NODE_STARTING && now->state == TYD_NODE_ACTIVE
                           ? "has joined the cluster"
                           : NULL;
    if (news)
        CLUSTER_LOG(self, has_died ? TYD_LOG_WARNING : TYD_LOG_INFO, "node %u%s%s%s %s", node,
                    name[0] ? " (" : "", name, name[0] ? ")" : "", news);
}

void peers_follow(struct cluster *self, const struct view *view) {
    FOR_EACH_PEER (peer, self) {
        log_change(self, peer->node, &view->members[peer->node]);
        if (view->members[peer->node].run != atomic_load(&peer->run)) settle(self, peer);
    }
    FOR_EACH_MEMBER (node, view) {
        if (node != self->shared->node && !cluster_peer(self, node))
            greet(self, node, view->members[node].run);
    }
}

bool peers_have_greeted(const struct cluster *self) {
    FOR_EACH_PEER (peer, self) {
        if (!atomic_load(&peer->has_greeted)) return false;
    }
    return true;
}

bool peers_have_confirmed(const struct cluster *self, tyd_time until) {
    FOR_EACH_PEER (peer, self) {
        if (atomic_load(&peer->backlog) > 0 && atomic_load(&peer->confirmed_until) <= until &&
            !atomic_load(&peer->is_unreachable))
            return false;
    }
    return true;
}

void peers_free(struct cluster *self) {
    for (uint32_t node = 1; node < NODES; node++) {
        struct peer *peer = atomic_load(&self->peers[node]);
        if (!peer) continue;
        buffer_clear(&peer->unsorted, &peer->memory);
        buffer_clear(&peer->stream.unconfirmed, &peer->memory);
        registry_free(&peer->receipts);
        map_free(&peer->by_request);
        map_free(&peer->lent_ids);
        map_free(&peer->lost_events);
        for (uint32_t core = 0; core < TYD_CORES_MAX; core++) free(peer->stocks[core].ids);
        heap_free(&peer->memory);
        free(peer);
    }
}

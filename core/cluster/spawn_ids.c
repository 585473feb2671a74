/* Lends and claims ids, and chooses a node by its load. */
#include "cluster/spawn_ids.h"

#include "cluster/expulsion.h"
#include "cluster/inbox.h"
#include "cluster/link.h"
#include "common/array.h"

/* Load is counted in actors for each core. A spawn is taken to be 2% of a core until its node has
 * reported again, so that a burst is spread. */
enum { LOAD_OF_PERMILLE = 100, LOAD_OF_SPAWN = 20 * LOAD_OF_PERMILLE, IDS_AT_ONCE = 256 };

static uint64_t load_of(const struct standing *standing) {
    const tyd_node_report *report = &standing->report;
    return (uint64_t)report->busy_permille * LOAD_OF_PERMILLE +
           (report->actors + (uint64_t)standing->placed * LOAD_OF_SPAWN) / MAX(report->cores, 1);
}

uint32_t spawn_ids_lightest(struct shard *shard) {
    struct cluster *self = shard->border->cluster;
    uint32_t own = shard->shared->node, chosen = own;
    uint64_t least = UINT64_MAX;
    pthread_mutex_lock(&self->lock);
    FOR_EACH_MEMBER (node, &self->view) {
        const struct peer *peer = cluster_peer(self, node);
        const struct standing *standing = &self->standings[node];
        bool is_fit = self->view.members[node].state == TYD_NODE_ACTIVE &&
                      (node == own ? !atomic_load(&self->is_draining)
                                   : peer && atomic_load(&peer->has_greeted) &&
                                         !atomic_load(&peer->is_unreachable) &&
                                         standing->age < cluster_lease(self) / 4);
        if (!is_fit || load_of(standing) >= least) continue;
        least = load_of(standing);
        chosen = node;
    }
    self->standings[chosen].placed++;
    pthread_mutex_unlock(&self->lock);
    return chosen;
}

uint64_t spawn_ids_claim(struct shard *shard, uint32_t node, uint32_t core) {
    struct peer *peer = cluster_peer(shard->border->cluster, node);
    if (!peer || !atomic_load(&peer->has_greeted)) return 0;
    pthread_mutex_lock(&peer->lock);
    struct id_stock *stock = &peer->stocks[core % MAX(atomic_load(&peer->core_count), 1)];
    uint64_t id = stock->count > 0 ? stock->ids[--stock->count] : 0;
    pthread_mutex_unlock(&peer->lock);
    return id;
}

static void lend(struct cluster *self, struct peer *peer, uint32_t core, size_t count) {
    uint64_t ids[IDS_AT_ONCE];
    size_t lent = 0;
    while (lent < count && (ids[lent] = actor_table_lend(&self->shared->shards[core]->actors)))
        cluster_need(self, map_put(&peer->lent_ids, 0, ids[lent++], 1));
    parcel one =
        parcel_of(PARCEL_IDS, self->shared->core_count, tyd_bytes_of(ids, lent * sizeof *ids));
    link_put_locked(self, peer, &one);
}

void spawn_ids_greet(struct cluster *self, struct peer *peer) {
    const size_t stock = (size_t)self->shared->limits.far_spawns;
    for (uint32_t core = 0; core < self->shared->core_count; core++) {
        for (size_t lent = 0; lent < stock; lent += IDS_AT_ONCE)
            lend(self, peer, core, MIN(stock - lent, (size_t)IDS_AT_ONCE));
    }
}

void spawn_ids_hear(struct cluster *self, struct peer *peer, const parcel *ids) {
    atomic_store(&peer->core_count, (uint32_t)MIN(ids->head.token, TYD_CORES_MAX));
    for (size_t at = 0; at + sizeof(uint64_t) <= ids->body.size; at += sizeof(uint64_t)) {
        uint64_t id;
        memcpy(&id, (const char *)ids->body.data + at, sizeof id);
        struct id_stock *stock = &peer->stocks[id_core(id)];
        bool has_room = ARRAY_EXTEND(stock->ids, stock->count);
        cluster_need(self, has_room);
        if (has_room) stock->ids[stock->count++] = id;
    }
}

bool spawn_ids_use(struct cluster *self, struct peer *peer, uint64_t id) {
    if (!map_get(&peer->lent_ids, 0, id)) return false;
    map_remove(&peer->lent_ids, 0, id);
    lend(self, peer, id_core(id), 1);
    return true;
}

void spawn_ids_reclaim(struct cluster *self, struct peer *peer) {
    for (size_t i = 0; i < peer->lent_ids.capacity; i++) {
        parcel order = parcel_of(PARCEL_ENVELOPE, 0, TYD_NO_BODY);
        order.head.kind = KIND_SPAWN;
        order.head.status = TYD_CANCELLED;
        order.head.to = peer->lent_ids.cells[i].key;
        if (peer->lent_ids.cells[i].value) inbox_route(self, &order);
    }
    map_free(&peer->lent_ids);
    for (uint32_t core = 0; core < TYD_CORES_MAX; core++) {
        free(peer->stocks[core].ids);
        peer->stocks[core] = (struct id_stock){0};
    }
}

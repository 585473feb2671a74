/* Gathers a core's parcels for each node. */
#include "cluster/outbox.h"

#include "cluster/expulsion.h"
#include "cluster/link.h"
#include "cluster/packet.h"

/* That a core makes itself, if it has nothing else to do. */
enum { SENDS_IN_STEP = 2 };

void outbox_put(struct shard *shard, uint32_t node, const parcel *one) {
    struct border *self = shard->border;
    bool is_first = buffer_size(&self->outboxes[node]) == 0;
    bool is_put = parcel_append(&self->outboxes[node], &shard->heap, one);
    cluster_need(self->cluster, is_put);
    if (is_first && is_put) self->filled[self->filled_count++] = (uint16_t)node;
    counter_add(&shard->metrics.far_sent, 1);
}

void outboxes_flush(struct shard *shard) {
    struct border *self = shard->border;
    while (self && self->filled_count > 0) {
        uint32_t node = self->filled[--self->filled_count];
        struct cluster *cluster = self->cluster;
        struct peer *peer = atomic_load(&cluster->peers[node]);
        link_put_all(cluster, peer, &self->outboxes[node]);
        buffer_clear(&self->outboxes[node], &shard->heap);
        bool has_time = !shard->first_ready && self->filled_count < SENDS_IN_STEP;
        bool is_sent = has_time && packet_try_send(cluster, peer, shard_now(shard));
        if (!is_sent || atomic_load(&cluster->is_dozing)) errand_rouse(&cluster->sending);
    }
}

bool outbox_has_room(struct shard *shard, const struct peer *peer) {
    uint64_t bytes = atomic_load_explicit(&peer->backlog, memory_order_relaxed) +
                     buffer_size(&shard->border->outboxes[peer->node]);
    bool has_room = bytes < (uint64_t)shard_limits(shard)->link_bytes;
    counter_add(&shard->metrics.limit_link_bytes, !has_room);
    return has_room;
}

tyd_status outbox_check(struct shard *shard, uint32_t node, bool is_patient) {
    const struct peer *peer = cluster_peer(shard->border->cluster, node);
    if (!peer) return TYD_NOT_FOUND;
    if (atomic_load(&peer->is_unreachable)) return TYD_UNAVAILABLE;
    return is_patient || outbox_has_room(shard, peer) ? TYD_OK : TYD_FULL;
}

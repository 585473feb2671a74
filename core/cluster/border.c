/* Follows the view, takes the inbox, and watches the lease. */
#include "cluster/border.h"

#include "cluster/buckets.h"
#include "cluster/far_names.h"
#include "cluster/handover.h"
#include "cluster/moves.h"
#include "cluster/recovery.h"
#include "cluster/unpacking.h"
#include "persist/directory.h"
#include "request/watch.h"

enum { PARCELS_PER_STEP = 4096 };

bool border_init(struct shard *shard, struct cluster *cluster) {
    struct border *self = shard->border = calloc(1, sizeof *self);
    if (!self) return false;
    self->cluster = cluster;
    self->inbox = &cluster->inboxes[shard->core];
    atomic_init(&self->movable, 1); /* until it has looked */
    list_init(&self->waiting);
    list_init(&self->to_close);
    list_init(&self->closing);
    list_init(&self->closed);
    list_init(&self->tenure.far_members);
    for (uint32_t i = 0; i < KEY_BUCKETS; i++) list_init(&self->tenure.buckets[i].records);
    for (uint32_t i = 0; i < BUCKETS; i++) {
        list_init(&self->buckets[i].in_waiting);
        list_init(&self->buckets[i].in_closing);
    }
    shard->records->tenure = &self->tenure;
    return true;
}

void border_free(struct shard *shard) {
    struct border *self = shard->border;
    if (!self) return;
    buffer_clear(&self->arrived, &shard->heap);
    buffer_clear(&self->scan.due, &shard->heap);
    for (uint32_t node = 0; node < NODES; node++) buffer_clear(&self->outboxes[node], &shard->heap);
    LIST_FOR_EACH (each, &self->waiting, struct bucket, in_waiting) {
        buffer_clear(&each->returned, &shard->heap);
        buffer_clear(&each->waiting, &shard->heap);
    }
    envelopes_free(shard, self->tenure.later_mail);
    envelopes_free(shard, self->tenure.handled_mail);
    map_free(&self->tenure.mail_in_hand);
    free(self);
}

static void follow_view(struct shard *shard) {
    struct border *self = shard->border;
    if (!self->view.version) {
        atomic_fetch_add(&self->cluster->cores_serving, 1);
        errand_rouse(&self->cluster->membership);
    }
    FOR_EACH_MEMBER (node, &self->view) {
        if (node != shard->shared->node && !cluster_peer(self->cluster, node))
            watches_forget_node(shard, node);
    }
    pthread_mutex_lock(&self->cluster->lock);
    self->view = self->cluster->view;
    pthread_mutex_unlock(&self->cluster->lock);
    self->tenure.wants_scan = shard->records->shared->has_types;
    self->tenure.view = self->view.version;
    self->tenure.era = self->view.era;
    handover_follow_view(shard);
}

static void receive(struct shard *shard, const parcel *one) {
    const parcel_head *head = &one->head;
    if (head->way == WAY_LOST && head->kind != KIND_MAIL) {
        unpacking_bounce(shard, one, TYD_TIMEOUT);
    } else if (head->bucket != NO_BUCKET) {
        if (buckets_receive(shard, one)) handover_follow(shard, head->bucket);
    } else if (head->type == PARCEL_ENVELOPE) {
        unpacking_deliver(shard, one);
    } else if (head->type == PARCEL_NAME_LOST) {
        far_names_receive_loss(shard, one);
    } else {
        (head->type == PARCEL_MOVE ? moves_receive_offer : moves_receive_answer)(shard, one);
    }
}

static void take_inbox(struct shard *shard) {
    struct border *self = shard->border;
    struct inbox *inbox = self->inbox;
    if (buffer_size(&self->arrived) == 0) {
        if (!atomic_load(&inbox->bytes)) return;
        pthread_mutex_lock(&inbox->lock);
        self->arrived = inbox->parcels;
        inbox->parcels = (buffer){0};
        atomic_store_explicit(&inbox->bytes, 0, memory_order_relaxed);
        pthread_mutex_unlock(&inbox->lock);
    }
    tyd_bytes rest = buffer_bytes(&self->arrived);
    uint32_t count = 0;
    for (parcel each; count < PARCELS_PER_STEP && parcel_next(&rest, &each) == TYD_OK; count++)
        receive(shard, &each);
    counter_add(&shard->metrics.far_received, count);
    buffer_consume(&self->arrived, &shard->heap, buffer_size(&self->arrived) - rest.size);
}

static bool is_out_of_lease(const struct shard *shard) {
    const struct cluster *cluster = shard->border->cluster;
    return shard_now(shard) >= atomic_load(&cluster->valid_until) ||
           atomic_load(&cluster->is_expelled);
}

void border_serve(struct shard *shard) {
    struct border *self = shard->border;
    if (LIKELY(!self)) return;
    if (atomic_load(&self->cluster->version) != self->view.version) follow_view(shard);
    if (UNLIKELY(self->generation != shard->catalog->generation)) {
        self->generation = shard->catalog->generation;
        handover_follow_catalog(shard);
    }
    take_inbox(shard);
    buckets_expire(shard);
    handover_serve(shard);
    recovery_serve(shard);
    moves_serve(shard);
    shard_read_clock(shard);
    shard->is_suspended = is_out_of_lease(shard);
}

bool border_has_news(struct shard *shard) {
    const struct border *self = shard->border;
    return UNLIKELY(self) && (atomic_load(&self->inbox->bytes) || buffer_size(&self->arrived) > 0 ||
                              atomic_load(&self->cluster->version) != self->view.version ||
                              shard->is_suspended != is_out_of_lease(shard));
}

tyd_time border_deadline(struct shard *shard) {
    const struct border *self = shard->border;
    if (LIKELY(!self)) return TYD_FOREVER;
    const tyd_time all[] = {buckets_deadline(shard), handover_deadline(shard),
                            recovery_deadline(shard), moves_deadline(shard),
                            shard->is_suspended ? TYD_FOREVER
                                                : atomic_load(&self->cluster->valid_until)};
    tyd_time earliest = TYD_FOREVER;
    for (size_t i = 0; i < COUNT_OF(all); i++) earliest = MIN(earliest, all[i]);
    return earliest;
}

/* What a stop hook has sent to a key must not be left behind, unless no node is left to take it. */
bool border_is_idle(const struct shard *shard) {
    const struct border *self = shard->border;
    if (!self) return true;
    if (shard->is_suspended) return false;
    if (shard->phase != PHASE_STOP_MODULES || list_is_empty(&self->waiting)) return true;
    candidates active;
    view_list_active(&self->view, &active);
    return active.count == 0;
}

void border_validate(const struct shard *shard) {
    const struct border *self = shard->border;
    if (!self) return;
    uint64_t bytes = 0;
    LIST_FOR_EACH (each, &self->waiting, const struct bucket, in_waiting)
        bytes += buffer_size(&each->returned) + buffer_size(&each->waiting);
    CHECK(bytes == counter_get(&shard->metrics.far_waiting_bytes) && self->filled_count == 0);
    LIST_FOR_EACH (each, &shard->records->checks, const struct record, in_checks) {
        bucket_state state = self->buckets[key_bucket(each->entry->digest)].state;
        CHECK(state == BUCKET_SERVED || state == BUCKET_CLOSING);
    }
}

bool border_is_cold(const struct shard *shard) {
    const struct border *self = shard->border;
    if (!self) return false;
    for (size_t i = 0; i < self->cluster->service_count; i++) {
        const struct service *each = &self->cluster->services[i];
        if (each->is_wanted && !self->view.owners[each->bucket]) return true;
    }
    return self->view.members[shard->shared->node].state < TYD_NODE_ACTIVE;
}

/* Routes, holds and sends back what goes by a bucket. */
#include "cluster/buckets.h"

#include "cluster/expulsion.h"
#include "cluster/outbox.h"
#include "cluster/packing.h"
#include "cluster/unpacking.h"

static void hold(struct shard *shard, buffer *parcels, const parcel *one) {
    struct border *self = shard->border;
    struct bucket *bucket = &self->buckets[one->head.bucket];
    bool is_held = parcel_append(parcels, &shard->heap, one);
    cluster_need(self->cluster, is_held);
    if (is_held) counter_add(&shard->metrics.far_waiting_bytes, parcel_size(one));
    if (!list_is_empty(&bucket->in_waiting)) return;
    bucket->waiting_since = shard_now(shard);
    list_append(&self->waiting, &bucket->in_waiting);
}

/* What only ends something, or waits for the end, goes whatever the state of the way. So does mail,
 * which is bounded as it is sent. */
static bool may_be_refused(const parcel_head *head) {
    if (head->type != PARCEL_ENVELOPE || head->kind == KIND_MAIL) return false;
    return kind_is_counted((uint8_t)head->kind) || head->kind == KIND_WAKE ||
           head->kind == KIND_DRAIN;
}

static tyd_status check_way(struct shard *shard, const struct bucket *bucket,
                            const parcel_head *head) {
    if (!may_be_refused(head)) return TYD_OK;
    const struct peer *peer =
        bucket->state == BUCKET_AWAY ? cluster_peer(shard->border->cluster, bucket->node) : NULL;
    if (!peer) {
        metrics *counts = &shard->metrics;
        return limit_is_hit(&counts->far_waiting_bytes, shard_limits(shard)->link_bytes,
                            &counts->limit_link_bytes)
                   ? TYD_FULL
                   : TYD_OK;
    }
    return outbox_check(shard, bucket->node, false);
}

static bool is_served(const struct bucket *bucket) {
    return bucket->state == BUCKET_SERVED || bucket->state == BUCKET_CLOSING;
}

/* For one of this node's own, whose bucket is not served here. */
static void send_or_hold(struct shard *shard, struct bucket *bucket, parcel *one) {
    one->head.way = WAY_OUT;
    one->head.node = 0;
    one->head.epoch = bucket->epoch;
    if (bucket->state == BUCKET_AWAY && cluster_peer(shard->border->cluster, bucket->node)) {
        bucket->is_used = true;
        outbox_put(shard, bucket->node, one);
    } else {
        hold(shard, &bucket->waiting, one);
    }
}

static void route_own(struct shard *shard, struct bucket *bucket, parcel one) {
    tyd_status status = is_served(bucket) ? TYD_OK : check_way(shard, bucket, &one.head);
    if (is_served(bucket)) {
        unpacking_deliver(shard, &one);
    } else if (status == TYD_OK) {
        send_or_hold(shard, bucket, &one);
    } else {
        unpacking_bounce(shard, &one, status);
    }
}

static void send_back(struct shard *shard, parcel one) {
    one.head.way = WAY_BACK;
    if (cluster_peer(shard->border->cluster, one.head.node)) outbox_put(shard, one.head.node, &one);
}

static void route_arrived(struct shard *shard, struct bucket *bucket, const parcel *one) {
    const struct view *view = &shard->border->view;
    const uint64_t epoch = view->epochs[one->head.bucket];
    bool is_own = view->owners[one->head.bucket] == shard->shared->node;
    if (one->head.epoch < epoch || (one->head.epoch == epoch && !is_own)) {
        send_back(shard, *one);
    } else if (one->head.epoch == bucket->epoch && is_served(bucket) &&
               one->head.type == PARCEL_ENVELOPE) {
        unpacking_deliver(shard, one);
    } else {
        hold(shard, &bucket->waiting, one);
    }
}

void buckets_flush(struct shard *shard, uint32_t index) {
    struct bucket *bucket = &shard->border->buckets[index];
    parcel marker = parcel_of(PARCEL_MARKER, 0, TYD_NO_BODY);
    marker.head.bucket = (uint16_t)index;
    marker.head.epoch = bucket->epoch;
    bool needs_marker = bucket->is_used && cluster_peer(shard->border->cluster, bucket->node);
    if (needs_marker) outbox_put(shard, bucket->node, &marker);
    bucket->state = needs_marker ? BUCKET_FLUSHING : BUCKET_UNPLACED;
}

bool buckets_receive(struct shard *shard, const parcel *one) {
    struct bucket *bucket = &shard->border->buckets[one->head.bucket];
    if (one->head.way == WAY_OUT) {
        route_arrived(shard, bucket, one);
        return false;
    }
    bool is_from_former = one->head.way == WAY_BACK && one->head.epoch == bucket->epoch &&
                          one->head.node == bucket->node &&
                          (bucket->state == BUCKET_AWAY || bucket->state == BUCKET_FLUSHING);
    if (one->head.type == PARCEL_MARKER) {
        if (is_from_former) bucket->state = BUCKET_UNPLACED;
        return is_from_former;
    }
    if (!is_from_former) {
        route_own(shard, bucket, *one);
        return false;
    }
    bucket->is_used = true;
    if (bucket->state == BUCKET_AWAY) buckets_flush(shard, one->head.bucket);
    hold(shard, &bucket->returned, one);
    return false;
}

static buffer take(struct shard *shard, buffer *parcels) {
    buffer taken = *parcels;
    *parcels = (buffer){0};
    counter_subtract(&shard->metrics.far_waiting_bytes, buffer_size(&taken));
    return taken;
}

void buckets_release(struct shard *shard, uint32_t index) {
    struct bucket *bucket = &shard->border->buckets[index];
    if (list_is_empty(&bucket->in_waiting)) return;
    bool keeps_returned = bucket->state == BUCKET_FLUSHING;
    buffer returned = keeps_returned ? (buffer){0} : take(shard, &bucket->returned);
    buffer waiting = take(shard, &bucket->waiting);
    FOR_EACH_PARCEL (each, &returned) route_own(shard, bucket, each);
    FOR_EACH_PARCEL (each, &waiting) {
        if (each.head.node) {
            route_arrived(shard, bucket, &each);
        } else {
            route_own(shard, bucket, each);
        }
    }
    buffer_clear(&returned, &shard->heap);
    buffer_clear(&waiting, &shard->heap);
    if (buffer_size(&bucket->returned) + buffer_size(&bucket->waiting) == 0)
        list_remove(&bucket->in_waiting);
}

tyd_time buckets_deadline(const struct shard *shard) {
    const struct bucket *first = LIST_FIRST(&shard->border->waiting, struct bucket, in_waiting);
    return first ? first->waiting_since + 2 * shard_limits(shard)->lease : TYD_FOREVER;
}

/* Another node would wait for its marker for ever, so that is kept, as is mail. */
static void fail_all(struct shard *shard, buffer *parcels) {
    buffer all = take(shard, parcels);
    FOR_EACH_PARCEL (each, &all) {
        if (each.head.type == PARCEL_MARKER || each.head.kind == KIND_MAIL) {
            hold(shard, parcels, &each);
        } else {
            unpacking_bounce(shard, &each, TYD_UNAVAILABLE);
        }
    }
    buffer_clear(&all, &shard->heap);
}

void buckets_expire(struct shard *shard) {
    while (buckets_deadline(shard) <= shard_now(shard)) {
        struct bucket *first = LIST_FIRST(&shard->border->waiting, struct bucket, in_waiting);
        list_remove(&first->in_waiting);
        fail_all(shard, &first->returned);
        fail_all(shard, &first->waiting);
    }
}

bool buckets_has_service(const struct shard *shard, uint64_t id) {
    return service_of_id(shard->border->cluster, id) != NULL;
}

/* The rest are for one life of an actor, and end with that. */
static bool follows_key(uint8_t kind) {
    if (kind_is_counted(kind)) return kind != KIND_EVENT && kind != KIND_AGAIN;
    return kind == KIND_WAKE || kind == KIND_STOP || kind == KIND_DRAIN || kind == KIND_WITHDRAW ||
           kind == KIND_WATCH || kind == KIND_UNWATCH || kind == KIND_PROBE;
}

static tyd_status divert(struct shard *shard, uint32_t index, tyd_bytes key,
                         struct envelope *envelope) {
    if (!follows_key(envelope->kind)) return TYD_NOT_FOUND;
    struct bucket *bucket = &shard->border->buckets[index];
    char room[EXTRA_MAX];
    parcel one = packing_wrap(shard, envelope, room);
    one.head.bucket = (uint16_t)index;
    one.head.node = (uint16_t)packing_far_origin(shard, envelope);
    one.key = key;
    if (!one.head.node) {
        TYD_TRY(check_way(shard, bucket, &one.head));
        send_or_hold(shard, bucket, &one);
    } else if (bucket->state >= BUCKET_CLOSING) {
        TYD_TRY(check_way(shard, bucket, &one.head));
        one.head.epoch = bucket->epoch;
        hold(shard, &bucket->waiting, &one);
    } else {
        send_back(shard, one);
    }
    packing_finish(shard, envelope);
    return TYD_OK;
}

static bool may_start_actors(const struct border *self, uint32_t index) {
    bucket_state state = self->buckets[index].state;
    return state == BUCKET_SERVED || (state == BUCKET_CLOSING && self->is_letting_in);
}

tyd_status buckets_divert(struct shard *shard, struct envelope *envelope) {
    struct border *self = shard->border;
    const uint64_t id = envelope->to;
    if (!(id & ID_IS_KEYED)) {
        const struct service *service = service_of_id(self->cluster, id);
        return service && self->buckets[service->bucket].state != BUCKET_SERVED
                   ? divert(shard, service->bucket, TYD_NO_BODY, envelope)
                   : TYD_INVALID;
    }
    const struct key_entry *entry = directory_pin(shard, id);
    if (!entry) return TYD_INVALID;
    uint32_t index = key_bucket(entry->digest);
    if (may_start_actors(self, index)) {
        directory_unpin(shard, id);
        return TYD_INVALID;
    }
    tyd_status status = divert(shard, index, bytes_in(entry->key), envelope);
    directory_note_away(shard, id);
    return status;
}

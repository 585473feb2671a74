/* Checks what has come, and finds this node's types and ids for it. */
#include "cluster/unpacking.h"

#include "cluster/aliases.h"
#include "cluster/expulsion.h"
#include "cluster/far_names.h"
#include "lifecycle/spawn.h"
#include "net/client/routes.h"
#include "persist/mail.h"
#include "scheduler/delivery.h"

/* Subscribers take copies of an event's envelope, so its body is shared. */
static bool share_body(struct envelope *envelope, tyd_bytes body) {
    struct shared_body *shared = shared_body_new(body, 1);
    if (!shared) return false;
    envelope->size = BODY_IS_SHARED;
    envelope->body.outside.data = shared->data;
    envelope->body.outside.size = body.size;
    envelope->body.outside.share = shared->shares;
    return true;
}

/* NULL if memory has run out, which is the node's end. */
static struct envelope *unwrap(struct shard *shard, const parcel *one) {
    const parcel_head *head = &one->head;
    struct envelope *envelope = envelope_new(shard, (envelope_kind)head->kind, head->to);
    bool is_shared = head->kind == KIND_PUBLISH && one->body.size > INLINE_BODY_MAX;
    if (!envelope || !(is_shared ? share_body(envelope, one->body)
                                 : envelope_set_body(&shard->heap, envelope, one->body))) {
        if (envelope) envelope_free(shard, envelope);
        cluster_need(shard->border->cluster, false);
        return NULL;
    }
    envelope->from = head->from;
    envelope->token = head->token;
    envelope->opcode = head->opcode;
    envelope->status = head->status;
    envelope->handler = head->handler;
    if (head->kind == KIND_INNER_CALL && id_is_far(shard->shared, head->from))
        envelope->tier |= TIER_IS_FAR;
    return envelope;
}

/* Mail is in the store, where the next view has it found. */
static void bounce(struct shard *shard, struct envelope *envelope, tyd_status reason) {
    actor_name name;
    if (envelope->kind == KIND_SPAWN && spawn_name(envelope, &name))
        names_give_up(&shard->shared->names, &name, envelope->to);
    if (envelope->kind != KIND_MAIL) {
        return_to_sender(shard, envelope, reason);
        return;
    }
    cluster_want_new_era(shard->border->cluster);
    envelope_free(shard, envelope);
}

void unpacking_bounce(struct shard *shard, const parcel *one, tyd_status reason) {
    struct envelope *envelope = one->head.type == PARCEL_ENVELOPE ? unwrap(shard, one) : NULL;
    if (envelope) bounce(shard, envelope, reason);
}

/* The name at the start of the extra, which is left with the rest. */
static const char *take_type_name(tyd_reader *extra) {
    size_t size = extra->left > 0 ? strnlen((const char *)extra->at, extra->left) : 0;
    const char *name = tyd_read_bytes(extra, size + 1).data;
    return name ? name : "";
}

/* One that is refused still gives its id back. */
static void deliver_spawn(struct shard *shard, const parcel *one, struct envelope *order) {
    tyd_reader extra = tyd_reader_of(one->extra);
    const struct actor_type *type = catalog_find_type(shard->catalog, take_type_name(&extra));
    if (order->status == TYD_OK) {
        tyd_status status = type ? spawn_check_far(order, type) : TYD_NOT_FOUND;
        order->status = (uint16_t)status;
        if (status != TYD_INVALID) status = far_names_claim(shard, order, one->head.node);
        if (status != TYD_OK)
            unpacking_bounce(shard,
                             &(parcel){{.kind = KIND_START, .to = order->to, .from = order->from},
                                       .body = TYD_NO_BODY},
                             status);
        order->status = (uint16_t)status;
    }
    order->opcode = type ? type->index : 0;
    dispatch(shard, order);
}

tyd_status unpacking_bind(struct shard *shard, uint64_t id, const char *type_name, uint64_t actor,
                          tyd_bytes key_of_record, tyd_bytes condition) {
    const struct actor_type *type = catalog_find_type(shard->catalog, type_name);
    struct client *client = client_find(shard->gateway, id);
    if (!type || type->def.route != TYD_BOUND) return TYD_INVALID;
    if (!client_is_reachable(client) || client->move == IS_OFFERED) return TYD_NOT_FOUND;
    if (key_of_record.size > 0) TYD_TRY(aliases_pin_key(shard, key_of_record, &actor));
    tyd_status status = routes_bind(shard->gateway, client, type->index, actor, condition);
    if (key_of_record.size > 0) directory_unpin(shard, actor);
    return status;
}

static void deliver_bind(struct shard *shard, const parcel *one) {
    tyd_reader extra = tyd_reader_of(one->extra);
    const char *type = take_type_name(&extra);
    tyd_status status = unpacking_bind(shard, one->head.to, type, one->head.token,
                                       tyd_read_bytes(&extra, extra.left), one->body);
    if (status != TYD_OK) unpacking_bounce(shard, one, status);
}

static void deliver_by_key(struct shard *shard, tyd_bytes key, struct envelope *envelope,
                           mail_label label) {
    uint64_t id;
    tyd_status status = aliases_pin_key(shard, key, &id);
    if (status != TYD_OK) {
        bounce(shard, envelope, status);
        return;
    }
    envelope->to = id;
    if (envelope->kind == KIND_MAIL) {
        if (mail_relabel(shard, envelope, label)) {
            dispatch(shard, envelope);
        } else {
            bounce(shard, envelope, TYD_NO_MEMORY);
        }
    } else {
        dispatch(shard, envelope);
        directory_unpin(shard, id);
    }
}

static void deliver_message(struct shard *shard, const parcel *one, struct envelope *envelope) {
    struct cluster *self = shard->border->cluster;
    tyd_reader extra = tyd_reader_of(one->extra);
    mail_label label = {0};
    if (envelope->kind == KIND_MAIL) {
        label.number = tyd_read_u64(&extra);
        label.stamp = tyd_read_u64(&extra);
        label.is_ask = tyd_read_u8(&extra);
        label.name_hash = tyd_read_u64(&extra);
    }
    if (envelope->kind == KIND_INNER_CALL) mail_await_view(shard, tyd_read_u64(&extra));
    if (extra.left > 0 && id_is_far(shard->shared, envelope->from))
        aliases_note(self, envelope->from, tyd_read_bytes(&extra, extra.left));
    if (one->head.bucket < KEY_BUCKETS) {
        deliver_by_key(shard, one->key, envelope, label);
        return;
    }
    if (one->head.bucket != NO_BUCKET) envelope->to = service_of_bucket(self, one->head.bucket)->id;
    dispatch(shard, envelope);
}

void unpacking_deliver(struct shard *shard, const parcel *one) {
    if (one->head.kind == KIND_BIND) {
        deliver_bind(shard, one);
        return;
    }
    struct envelope *envelope = unwrap(shard, one);
    if (envelope)
        (envelope->kind == KIND_SPAWN ? deliver_spawn : deliver_message)(shard, one, envelope);
}

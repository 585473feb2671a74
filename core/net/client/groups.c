/* Joins, leaves and broadcasts, on the caller's core and then on the members'. */
#include "net/client/groups.h"

#include "event/fanout.h"
#include "net/client/session.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"

static tyd_topic topic_of(const struct envelope *order) {
    return tyd_topic_of(order->handler, order->token);
}

static struct envelope order_about(const tyd_ctx *ctx, envelope_kind kind, tyd_group group) {
    struct envelope order = {.kind = (uint8_t)kind, .handler = group.kind, .token = group.key};
    return *context_sign(ctx, &order);
}

static _Atomic uint32_t *counts_of(const struct shard *shard, tyd_topic group) {
    return fanout_counts(shard, AUDIENCE_CLIENTS, group);
}

static struct envelope *order_for(const tyd_ctx *ctx, envelope_kind kind, tyd_group group,
                                  tyd_client client) {
    struct envelope *order = pool_take(&ctx->shard->envelopes);
    if (!order) return NULL;
    *order = order_about(ctx, kind, group);
    order->to = client.bits;
    return order;
}

/* The member is counted before it has crossed, so that a broadcast right behind it follows. */
void groups_send_join(struct shard *shard, struct envelope *order) {
    order->is_counted_early = !id_is_here(shard, order->to) && id_is_near(shard->shared, order->to);
    if (order->is_counted_early)
        atomic_fetch_add(&counts_of(shard, topic_of(order))[id_core(order->to)], 1);
    fanout_note(shard, AUDIENCE_CLIENTS, topic_of(order), order->to);
    dispatch(shard, order);
}

static tyd_status join(tyd_ctx *ctx, tyd_group group, tyd_client client, bool is_switch) {
    struct shard *shard = ctx->shard;
    struct envelope *order = order_for(ctx, KIND_JOIN, group, client);
    if (order && is_switch) envelope_set_body(&shard->heap, order, TYD_BODY(is_switch));
    if (!order || ctx->output || id_is_here(shard, client.bits)) return client_command(ctx, order);
    tyd_status status = delivery_foresee(shard, order);
    if (status != TYD_OK) return delivery_refuse(shard, order, status);
    groups_send_join(shard, order);
    return TYD_OK;
}

tyd_status tyd_group_join(tyd_ctx *ctx, tyd_group group, tyd_client client) {
    return join(ctx, group, client, false);
}

tyd_status tyd_group_switch(tyd_ctx *ctx, tyd_group group, tyd_client client) {
    return join(ctx, group, client, true);
}

tyd_status tyd_group_leave(tyd_ctx *ctx, tyd_group group, tyd_client client) {
    return client_command(ctx, order_for(ctx, KIND_LEAVE, group, client));
}

tyd_status tyd_group_broadcast(tyd_ctx *ctx, tyd_group group, uint16_t opcode, tyd_bytes body) {
    if (!body_is_valid(body) || opcode < FIRST_MODULE_OPCODE) return TYD_INVALID;
    struct envelope model = order_about(ctx, KIND_BROADCAST, group);
    model.opcode = opcode;
    return fanout_output(ctx, &model, body);
}

tyd_status groups_add_member(struct gateway *gateway, struct client *client, tyd_topic group) {
    struct shard *shard = gateway->shard;
    if (subscriber_table_find(&gateway->groups, group, client->index)) return TYD_OK;
    if (limit_is_hit(&shard->metrics.memberships, shard_limits(shard)->memberships,
                     &shard->metrics.limit_memberships))
        return TYD_LIMIT;
    if (!subscriber_table_add(&gateway->groups, group, client->index, &client->memberships))
        return TYD_NO_MEMORY;
    atomic_fetch_add(&counts_of(shard, group)[shard->core], 1);
    fanout_note(shard, AUDIENCE_CLIENTS, group, client_id(gateway, client));
    counter_add(&shard->metrics.memberships, 1);
    return TYD_OK;
}

static void remove_member(struct gateway *gateway, struct subscription *member) {
    struct shard *shard = gateway->shard;
    atomic_fetch_sub(&counts_of(shard, member->topic->name)[shard->core], 1);
    counter_subtract(&shard->metrics.memberships, 1);
    subscriber_table_remove(&gateway->groups, member);
}

static void leave_others(struct gateway *gateway, struct client *client, tyd_topic kept) {
    LIST_FOR_EACH (each, &client->memberships, struct subscription, in_subscriber) {
        tyd_topic group = each->topic->name;
        if (group.event == kept.event && group.key != kept.key) remove_member(gateway, each);
    }
}

tyd_status groups_join(struct gateway *gateway, struct client *client,
                       const struct envelope *order) {
    if (client && order->size > 0) leave_others(gateway, client, topic_of(order));
    tyd_status status =
        client ? groups_add_member(gateway, client, topic_of(order)) : TYD_NOT_FOUND;
    if (order->is_counted_early)
        atomic_fetch_sub(&counts_of(gateway->shard, topic_of(order))[gateway->shard->core], 1);
    return status;
}

void groups_leave(struct gateway *gateway, struct client *client, const struct envelope *order) {
    struct subscription *member =
        subscriber_table_find(&gateway->groups, topic_of(order), client->index);
    if (member) remove_member(gateway, member);
}

void groups_leave_all(struct gateway *gateway, struct client *client) {
    LIST_FOR_EACH (each, &client->memberships, struct subscription, in_subscriber)
        remove_member(gateway, each);
}

void groups_broadcast(struct gateway *gateway, const struct envelope *order) {
    struct topic *group = subscriber_table_topic(&gateway->groups, topic_of(order));
    if (!group) return;
    tyd_bytes body = envelope_body(order);
    frame_header header = {(uint32_t)body.size, .opcode = order->opcode};
    LIST_FOR_EACH (each, &group->subscriptions, struct subscription, in_topic)
        client_send(gateway, registry_at(&gateway->clients, each->scope), header, body.data);
}

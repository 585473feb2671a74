/* Subscribes and publishes. */
#include "actor/events.h"

#include <tickyard/event.h>

#include "actor/delivery.h"
#include "actor/links.h"

enum { TOPIC_BUCKETS = 1 << 16 };

/* These two are items of registries. */

struct topic {
    alignas(16) uint32_t generation;
    uint32_t index;
    tyd_topic name;
    list subscriptions;
};

struct subscription {
    alignas(16) uint32_t generation;
    uint32_t index;
    uint32_t scope;
    uint16_t opcode;
    uint64_t actor;
    struct topic *topic;
    list in_topic;
    list in_actor;
};

bool events_share(struct commons *commons) {
    commons->topic_counts =
        calloc((size_t)TOPIC_BUCKETS * commons->core_count, sizeof *commons->topic_counts);
    return commons->topic_counts != NULL;
}

/* For each core, how many of its topics hash as this one does. A publisher passes over those with
 * none; a collision only costs a crossing. */
static _Atomic uint32_t *topic_counts(const struct commons *commons, tyd_topic topic) {
    size_t bucket = hash_mix(topic.key + hash_mix(topic.event)) % TOPIC_BUCKETS;
    return &commons->topic_counts[bucket * commons->core_count];
}

void events_init(struct shard *shard) {
    registry_init(&shard->bus.topics, sizeof(struct topic), 0);
    registry_init(&shard->bus.subscriptions, sizeof(struct subscription), 0);
}

void events_free(struct shard *shard) {
    registry_free(&shard->bus.topics);
    registry_free(&shard->bus.subscriptions);
    map_free(&shard->bus.by_name);
    map_free(&shard->bus.by_subscriber);
}

static struct topic *find_topic(const struct shard *shard, tyd_topic name) {
    uint32_t index = map_get(&shard->bus.by_name, name.event, name.key);
    return index ? registry_at(&shard->bus.topics, index) : NULL;
}

static struct topic *add_topic(struct shard *shard, tyd_topic name) {
    uint32_t index;
    struct topic *topic = registry_add(&shard->bus.topics, &index);
    if (!topic) return NULL;
    if (!map_put(&shard->bus.by_name, name.event, name.key, index)) {
        registry_remove(&shard->bus.topics, topic, index);
        return NULL;
    }
    topic->index = index;
    topic->name = name;
    list_init(&topic->subscriptions);
    atomic_fetch_add(&shard->commons->topics_by_event[name.event], 1);
    atomic_fetch_add(&topic_counts(shard->commons, name)[shard->core], 1);
    return topic;
}

static void drop_topic_if_unused(struct shard *shard, struct topic *topic) {
    if (!list_is_empty(&topic->subscriptions)) return;
    atomic_fetch_sub(&shard->commons->topics_by_event[topic->name.event], 1);
    atomic_fetch_sub(&topic_counts(shard->commons, topic->name)[shard->core], 1);
    map_remove(&shard->bus.by_name, topic->name.event, topic->name.key);
    registry_remove(&shard->bus.topics, topic, topic->index);
}

static struct subscription *find_subscription(const tyd_ctx *ctx, const struct topic *topic) {
    const struct shard *shard = ctx->shard;
    uint32_t index =
        topic ? map_get(&shard->bus.by_subscriber, context_scope(ctx), topic->index) : 0;
    return index ? registry_at(&shard->bus.subscriptions, index) : NULL;
}

static bool add_subscription(tyd_ctx *ctx, struct topic *topic, uint16_t opcode) {
    struct shard *shard = ctx->shard;
    uint32_t index;
    struct actor_extras *extras = actor_need_extras(shard, ctx->actor);
    struct subscription *added = extras ? registry_add(&shard->bus.subscriptions, &index) : NULL;
    if (!added) return false;
    if (!map_put(&shard->bus.by_subscriber, context_scope(ctx), topic->index, index)) {
        registry_remove(&shard->bus.subscriptions, added, index);
        return false;
    }
    *added = (struct subscription){.generation = added->generation,
                                   .index = index,
                                   .scope = context_scope(ctx),
                                   .opcode = opcode,
                                   .actor = ctx->self,
                                   .topic = topic};
    list_append(&topic->subscriptions, &added->in_topic);
    list_append(&extras->subscriptions, &added->in_actor);
    counter_add(&shard->metrics.subscriptions, 1);
    return true;
}

static void remove_subscription(struct shard *shard, struct subscription *subscription) {
    list_remove(&subscription->in_topic);
    list_remove(&subscription->in_actor);
    map_remove(&shard->bus.by_subscriber, subscription->scope, subscription->topic->index);
    drop_topic_if_unused(shard, subscription->topic);
    registry_remove(&shard->bus.subscriptions, subscription, subscription->index);
    counter_subtract(&shard->metrics.subscriptions, 1);
}

tyd_status tyd_subscribe(tyd_ctx *ctx, tyd_topic name, uint16_t opcode) {
    struct shard *shard = ctx->shard;
    if (!ctx->actor) return TYD_INVALID;
    if (type_handler(ctx->actor->type, opcode) == NO_HANDLER) return TYD_UNKNOWN_OPCODE;
    struct topic *topic = find_topic(shard, name);
    if (find_subscription(ctx, topic)) return TYD_EXISTS;
    metrics *figures = &shard->metrics;
    if (limit_is_hit(&figures->subscriptions, shard_limits(shard)->subscriptions,
                     &figures->limit_subscriptions)) {
        return TYD_LIMIT;
    }
    if (!topic && !(topic = add_topic(shard, name))) return TYD_NO_MEMORY;
    if (add_subscription(ctx, topic, opcode)) return TYD_OK;
    drop_topic_if_unused(shard, topic);
    return TYD_NO_MEMORY;
}

tyd_status tyd_unsubscribe(tyd_ctx *ctx, tyd_topic name) {
    struct subscription *subscription = find_subscription(ctx, find_topic(ctx->shard, name));
    if (!subscription) return TYD_NOT_FOUND;
    remove_subscription(ctx->shard, subscription);
    return TYD_OK;
}

void events_unsubscribe_all(struct shard *shard, struct actor_extras *extras) {
    for (struct subscription *each;
         (each = LIST_FIRST(&extras->subscriptions, struct subscription, in_actor));) {
        remove_subscription(shard, each);
    }
}

static struct envelope *copy_for(struct shard *shard, const struct envelope *published,
                                 const struct subscription *subscription) {
    struct envelope *event = pool_take(&shard->envelopes);
    if (UNLIKELY(!event)) return NULL;
    *event = *published;
    event->kind = KIND_EVENT;
    event->to = subscription->actor;
    event->opcode = subscription->opcode;
    if (event->size == BODY_IS_SHARED) event->body.outside.share->envelopes++;
    return event;
}

/* No game code runs in here, so the subscriptions can't change under it. Losses make one notice,
 * since the event held only one place on its way here. */
tyd_status events_receive(struct shard *shard, struct envelope *published) {
    struct topic *topic = find_topic(shard, (tyd_topic){published->opcode, published->token});
    tyd_status reason = TYD_OK;
    uint64_t lost = 0;
    for (list *each = topic ? topic->subscriptions.next : NULL;
         topic && each != &topic->subscriptions; each = each->next) {
        const struct subscription *subscription = CONTAINER_OF(each, struct subscription, in_topic);
        const struct actor *actor = roster_at(&shard->roster, address_index(subscription->actor));
        if (actor->flags & ACTOR_ENDING) continue;
        tyd_status status = dispatch_or_refuse(shard, copy_for(shard, published, subscription));
        if (LIKELY(status == TYD_OK) || lost++ > 0) continue;
        reason = status;
        published->to = subscription->actor;
        published->opcode = subscription->opcode;
    }
    if (lost > 0) {
        send_notice(shard, published, reason, lost);
    } else {
        envelope_free(shard, published);
    }
    return TYD_OK;
}

/* Makes an envelope with no body for each core that may have subscribers. */
static tyd_status address_cores(tyd_ctx *ctx, tyd_topic topic, struct envelope_list *envelopes,
                                size_t *count) {
    struct shard *shard = ctx->shard;
    const _Atomic uint32_t *counts = topic_counts(shard->commons, topic);
    for (uint32_t core = 0; core < shard->commons->core_count; core++) {
        if (atomic_load(&counts[core]) == 0) continue;
        struct envelope *envelope = envelope_new(shard, KIND_PUBLISH, address_id(core, 0, 0));
        if (!context_sign(ctx, envelope)) return TYD_NO_MEMORY;
        envelope->opcode = topic.event;
        envelope->token = topic.key;
        envelopes_append(envelopes, envelope);
        ++*count;
        if (core != shard->core && !envelope->is_patient && link_is_full(shard, core))
            return TYD_FULL;
    }
    return TYD_OK;
}

static bool give_body(const struct envelope_list *envelopes, size_t count, tyd_bytes body) {
    struct shared_body *shared = NULL;
    if (count > 0 && body.size > INLINE_BODY_MAX && !(shared = shared_body_new(body, count)))
        return false;
    for (struct envelope *each = envelopes->first; each; each = each->next) {
        if (!shared) {
            envelope_fill_inside(each, body);
            continue;
        }
        each->size = BODY_IS_SHARED;
        each->body.outside.data = shared->data;
        each->body.outside.size = body.size;
        each->body.outside.share = &shared->shares[--count];
    }
    return true;
}

bool tyd_event_is_heard(const tyd_ctx *ctx, uint16_t event) {
    return atomic_load(&ctx->shard->commons->topics_by_event[event]) > 0;
}

tyd_status tyd_publish(tyd_ctx *ctx, tyd_topic topic, tyd_bytes body) {
    if (!body_is_valid(body)) return TYD_INVALID;
    struct shard *shard = ctx->shard;
    struct envelope_list envelopes = {0};
    size_t count = 0;
    tyd_status status = address_cores(ctx, topic, &envelopes, &count);
    if (status == TYD_OK && !give_body(&envelopes, count, body)) status = TYD_NO_MEMORY;
    for (struct envelope *each; (each = envelopes_take(&envelopes));) {
        (status == TYD_OK ? dispatch : envelope_free)(shard, each);
    }
    if (status != TYD_OK) return count_undelivered(shard, status);
    counter_add(&shard->metrics.events_published, 1);
    return TYD_OK;
}

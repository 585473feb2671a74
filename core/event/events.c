/* Subscribes and publishes. */
#include "event/events.h"

#include "event/fanout.h"
#include "event/gaps.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"
#include "scheduler/notices.h"
#include "scheduler/output.h"

void events_init(struct events *self, struct shard *shard, struct audiences *audiences) {
    subscriber_table_init(&self->subscribers);
    self->audiences = audiences;
    shard->events = self;
}

void events_free(struct shard *shard) {
    subscriber_table_free(&shard->events->subscribers);
}

/* `change` is 1 or -1. */
static void count_subscription(struct shard *shard, tyd_topic name, int change) {
    atomic_fetch_add(&shard->events->audiences->by_event[name.event], (uint32_t)change);
    atomic_fetch_add(&fanout_counts(shard, AUDIENCE_ACTORS, name)[shard->core], (uint32_t)change);
    counter_add(&shard->metrics.subscriptions, (uint64_t)change);
}

static void remove_subscription(struct shard *shard, struct subscription *subscription) {
    count_subscription(shard, subscription->topic->name, -1);
    subscriber_table_remove(&shard->events->subscribers, subscription);
}

tyd_status tyd_subscribe(tyd_ctx *ctx, tyd_topic name, uint16_t opcode) {
    struct shard *shard = ctx->shard;
    if (!ctx->actor) return TYD_INVALID;
    if (type_handler(ctx->actor->type, opcode) == NO_HANDLER) return TYD_UNKNOWN_OPCODE;
    if (subscriber_table_find(&shard->events->subscribers, name, context_scope(ctx)))
        return TYD_EXISTS;
    metrics *counts = &shard->metrics;
    if (limit_is_hit(&counts->subscriptions, shard_limits(shard)->subscriptions,
                     &counts->limit_subscriptions))
        return TYD_LIMIT;
    struct actor_extras *extras = actor_need_extras(shard, ctx->actor);
    struct subscription *added =
        extras ? subscriber_table_add(&shard->events->subscribers, name, context_scope(ctx),
                                      &extras->subscriptions)
               : NULL;
    if (!added) return TYD_NO_MEMORY;
    added->opcode = opcode;
    added->actor = ctx->self;
    count_subscription(shard, name, 1);
    fanout_note(shard, AUDIENCE_ACTORS, name, ctx->self);
    if (ctx->output)
        output_note(ctx, (struct envelope){.kind = KIND_SUBSCRIBED,
                                           .from = context_scope(ctx),
                                           .opcode = name.event,
                                           .token = name.key});
    return TYD_OK;
}

tyd_status events_unsubscribe(struct shard *shard, tyd_topic name, uint32_t scope) {
    struct subscription *subscription =
        subscriber_table_find(&shard->events->subscribers, name, scope);
    if (!subscription) return TYD_NOT_FOUND;
    remove_subscription(shard, subscription);
    return TYD_OK;
}

tyd_status tyd_unsubscribe(tyd_ctx *ctx, tyd_topic name) {
    return events_unsubscribe(ctx->shard, name, context_scope(ctx));
}

void events_unsubscribe_all(struct shard *shard, struct actor_extras *extras) {
    LIST_FOR_EACH (each, &extras->subscriptions, struct subscription, in_subscriber)
        remove_subscription(shard, each);
}

static struct envelope *copy_for(struct shard *shard, const struct envelope *published,
                                 const struct subscription *subscription) {
    struct envelope *event = pool_take(&shard->envelopes);
    if (UNLIKELY(!event)) return NULL;
    *event = *published;
    event->kind = KIND_EVENT;
    event->to = subscription->actor;
    event->opcode = subscription->opcode;
    event->handler = published->opcode;
    if (event->size == BODY_IS_SHARED) event->body.outside.share->envelopes++;
    return event;
}

/* No game code runs in here, so the subscriptions can't change under it. Losses make one notice,
 * since the event held only one place on its way here. */
tyd_status events_receive(struct shard *shard, struct envelope *published) {
    struct topic *topic = subscriber_table_topic(&shard->events->subscribers,
                                                 (tyd_topic){published->opcode, published->token});
    tyd_status reason = TYD_OK;
    uint64_t lost = 0;
    for (list *each = topic ? topic->subscriptions.next : NULL;
         topic && each != &topic->subscriptions; each = each->next) {
        struct subscription *subscription = CONTAINER_OF(each, struct subscription, in_topic);
        const struct actor *actor = actor_at(shard, id_index(subscription->actor));
        if (actor->flags & ACTOR_ENDING) continue;
        tyd_status status =
            subscription->gap ? count_undelivered(shard, TYD_FULL)
                              : dispatch_or_refuse(shard, copy_for(shard, published, subscription));
        if (LIKELY(status == TYD_OK)) continue;
        if (status == TYD_FULL || status == TYD_NO_MEMORY) gap_widen(shard, subscription, 1);
        if (lost++ > 0) continue;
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

bool tyd_event_is_heard(const tyd_ctx *ctx, uint16_t event) {
    return event_is_heard(ctx->shard, event);
}

static struct envelope model_of(tyd_topic topic) {
    return (struct envelope){.kind = KIND_PUBLISH, .opcode = topic.event, .token = topic.key};
}

tyd_status events_publish(struct shard *shard, tyd_topic topic, tyd_bytes body) {
    struct envelope model = model_of(topic);
    return fanout_send(shard, &model, body);
}

tyd_status tyd_publish(tyd_ctx *ctx, tyd_topic topic, tyd_bytes body) {
    if (!body_is_valid(body) || topic.event < FIRST_MODULE_OPCODE) return TYD_INVALID;
    struct envelope model = model_of(topic);
    return fanout_output(ctx, context_sign(ctx, &model), body);
}

void events_validate(const struct shard *shard) {
    uint64_t count = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        if (!actor->extras) continue;
        const list *own = &actor_extras(shard, actor)->subscriptions;
        LIST_FOR_EACH (each, own, struct subscription, in_subscriber) {
            CHECK(each->actor == actor->id);
            CHECK(each == subscriber_table_find(&shard->events->subscribers, each->topic->name,
                                                each->scope));
            count++;
        }
    }
    CHECK(count == counter_get(&shard->metrics.subscriptions));
    CHECK(count == registry_count(&shard->events->subscribers.subscriptions));
}

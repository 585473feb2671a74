/* Counts the events that a subscriber has missed, and tells it. */
#include "event/gaps.h"

#include <inttypes.h>

#include "lifecycle/restart.h"
#include "lifecycle/stop.h"
#include "message/ring_backlog.h"
#include "scheduler/context.h"
#include "scheduler/mailbox.h"

static void end_unaware(struct shard *shard, struct actor *actor, tyd_topic topic) {
    shard_warn(shard, actor->type->module,
               "%s %" PRIu64 " has missed events numbered %u, at the limit event_bytes; with an "
               "on_events_missed it could go on",
               actor->type->def.name, actor->id, topic.event);
    if (actor->type->def.is_persistent) {
        actor_stop(shard, actor);
    } else {
        restart_fail(shard, actor, TYD_FULL);
    }
}

void gap_widen(struct shard *shard, struct subscription *subscription, uint64_t count) {
    counter_add(&shard->metrics.limit_event_bytes, count);
    if (subscription->gap) {
        subscription->gap->token += count;
        return;
    }
    struct actor *actor = actor_at(shard, id_index(subscription->actor));
    tyd_topic topic = subscription->topic->name;
    struct envelope *gap = envelope_with(shard, KIND_GAP, actor->id, 0, TYD_BODY(topic));
    if (!gap) {
        actor_stop(shard, actor);
        return;
    }
    gap->from = subscription->scope;
    gap->token = count;
    subscription->gap = gap;
    mailbox_put(shard, actor, gap);
}

void gap_tell(tyd_ctx *ctx, const struct envelope *gap) {
    tyd_topic topic = *(const tyd_topic *)envelope_body(gap).data;
    struct subscription *subscription =
        subscriber_table_find(&ctx->shard->events->subscribers, topic, (uint32_t)gap->from);
    if (subscription && subscription->gap == gap) subscription->gap = NULL;
    const struct actor_part *part = &ctx->actor->type->parts[gap->from >> ID_INDEX_BITS];
    if (part->def.on_events_missed) {
        part->def.on_events_missed(ctx, context_enter_hook(ctx, part, HOOK_EVENTS_MISSED), topic,
                                   gap->token);
    } else {
        end_unaware(ctx->shard, ctx->actor, topic);
    }
}

static void miss_on_topic(struct shard *shard, struct topic *topic, uint64_t count) {
    if (!topic) return;
    LIST_FOR_EACH (each, &topic->subscriptions, struct subscription, in_topic)
        gap_widen(shard, each, count);
}

tyd_status gaps_receive_loss(struct shard *shard, struct envelope *loss) {
    struct subscriber_table *table = &shard->events->subscribers;
    miss_on_topic(shard, subscriber_table_topic(table, (tyd_topic){loss->opcode, loss->token}),
                  loss->from);
    for (uint32_t index = 1; loss->opcode == EVERY_TOPIC && index <= table->topics.highest; index++)
        miss_on_topic(shard, registry_live(&table->topics, index), 0);
    envelope_free(shard, loss);
    return TYD_OK;
}

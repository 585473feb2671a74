/* Counts the events that wait, and reports those that could not. */
#include "event/backlog.h"

#include <inttypes.h>

#include "lifecycle/life.h"
#include "lifecycle/restart.h"
#include "scheduler/delivery.h"
#include "scheduler/mailbox.h"

/* Past this many on one link, every topic counts as having lost events. */
enum { LOST_TOPICS_MAX = 1 << 20, EVERY_TOPIC = 0 };

static bool fits(struct shard *shard, uint64_t bytes) {
    return counter_get(&shard->metrics.event_bytes) + bytes <=
           (uint64_t)shard_limits(shard)->event_bytes;
}

/* A core's subscribers share one body, so only the first to queue it pays for that. */
static size_t cost_of(const struct envelope *event) {
    bool is_paid_for = event->size == BODY_IS_SHARED && event->body.outside.share->queued > 0;
    return is_paid_for ? sizeof *event : envelope_bytes(event);
}

bool backlog_has_room(struct shard *shard, const struct actor *actor,
                      const struct envelope *event) {
    return fits(shard, actor_extras(shard, actor)->event_bytes + cost_of(event));
}

void backlog_add(struct shard *shard, const struct actor *actor, const struct envelope *event) {
    struct actor_extras *extras = actor_extras(shard, actor);
    extras->events++;
    extras->event_bytes += envelope_bytes(event);
    counter_add(&shard->metrics.event_bytes, cost_of(event));
    if (event->size == BODY_IS_SHARED) event->body.outside.share->queued++;
}

void backlog_remove(struct shard *shard, const struct actor *actor, const struct envelope *event) {
    struct actor_extras *extras = actor_extras(shard, actor);
    extras->events--;
    extras->event_bytes -= envelope_bytes(event);
    if (event->size == BODY_IS_SHARED) event->body.outside.share->queued--;
    counter_subtract(&shard->metrics.event_bytes, cost_of(event));
}

/* A failure would lose what a persistent actor has not saved. */
static void end_unaware(struct shard *shard, struct actor *actor, tyd_topic topic) {
    shard_warn(shard, actor->type->module,
               "%s %" PRIu64 " has missed events numbered %u, at the limit event_bytes; with an "
               "on_events_missed it could go on",
               actor->type->def.name, actor->id, topic.event);
    if (actor->type->def.is_persistent) {
        life_stop(shard, actor);
    } else {
        restart_fail(shard, actor, TYD_FULL);
    }
}

void backlog_miss(struct shard *shard, struct subscription *subscription, uint64_t count) {
    counter_add(&shard->metrics.limit_event_bytes, count);
    if (subscription->gap) {
        subscription->gap->token += count;
        return;
    }
    struct actor *actor = actor_at(shard, id_index(subscription->actor));
    tyd_topic topic = subscription->topic->name;
    struct envelope *gap = envelope_with(shard, KIND_GAP, actor->id, 0, TYD_BODY(topic));
    if (!gap) {
        life_stop(shard, actor);
        return;
    }
    gap->from = subscription->scope;
    gap->token = count;
    subscription->gap = gap;
    mailbox_put(shard, actor, gap);
}

void backlog_tell(tyd_ctx *ctx, const struct envelope *gap) {
    tyd_topic topic = *(const tyd_topic *)envelope_body(gap).data;
    struct subscription *subscription =
        subscriber_table_find(&ctx->shard->subscribers, topic, (uint32_t)gap->from);
    if (subscription && subscription->gap == gap) subscription->gap = NULL;
    const struct actor_part *part = &ctx->actor->type->parts[gap->from >> ID_INDEX_BITS];
    if (part->def.on_events_missed) {
        part->def.on_events_missed(ctx, life_enter_hook(ctx, part, HOOK_EVENTS_MISSED), topic,
                                   gap->token);
    } else {
        end_unaware(ctx->shard, ctx->actor, topic);
    }
}

static void note_loss(struct link *link, const struct envelope *published) {
    uint32_t count = map_get(&link->losses, published->opcode, published->token);
    link->has_lost_track |=
        link->losses.count >= LOST_TOPICS_MAX ||
        !map_put(&link->losses, published->opcode, published->token, count + (count < UINT32_MAX));
}

/* Once one is lost so are all, until the link has caught up: then the gap has an end to tell of. */
void backlog_send(struct shard *shard, struct envelope *published) {
    uint32_t core = id_core(published->to);
    struct link *link = &shard->links[core];
    bool is_losing = link->losses.count > 0 || link->has_lost_track;
    if (LIKELY(!is_losing && (core == shard->core || !link_is_crowded(shard, link)))) {
        dispatch(shard, published);
    } else if (!is_losing && (link->event_bytes == 0 ||
                              fits(shard, link->event_bytes + envelope_bytes(published)))) {
        published->is_in_backlog = true;
        link->event_bytes += envelope_bytes(published);
        counter_add(&shard->metrics.event_bytes, envelope_bytes(published));
        link_send(shard, core, published);
    } else {
        note_loss(link, published);
        return_to_sender(shard, published, TYD_FULL);
    }
}

static bool send_loss(struct shard *shard, uint32_t core, map_cell lost) {
    struct envelope *loss = envelope_new(shard, KIND_LOSS, id_of(core, 0, 0));
    if (!loss) return false;
    loss->opcode = (uint16_t)lost.scope;
    loss->token = lost.key;
    loss->from = lost.value;
    link_send(shard, core, loss);
    return true;
}

void backlog_sent(struct shard *shard, struct link *link, const struct envelope *published) {
    link->event_bytes -= envelope_bytes(published);
    counter_subtract(&shard->metrics.event_bytes, envelope_bytes(published));
    if (link->event_bytes > 0) return;
    uint32_t core = (uint32_t)(link - shard->links);
    for (size_t i = 0; i < link->losses.capacity && !link->has_lost_track; i++) {
        map_cell each = link->losses.cells[i];
        link->has_lost_track = each.value > 0 && !send_loss(shard, core, each);
    }
    if (link->has_lost_track) send_loss(shard, core, (map_cell){.scope = EVERY_TOPIC});
    link->has_lost_track = false;
    map_free(&link->losses);
    link->losses = (map){0};
}

static void miss_on_topic(struct shard *shard, struct topic *topic, uint64_t count) {
    if (!topic) return;
    LIST_FOR_EACH (each, &topic->subscriptions, struct subscription, in_topic)
        backlog_miss(shard, each, count);
}

tyd_status backlog_receive_loss(struct shard *shard, struct envelope *loss) {
    struct subscriber_table *table = &shard->subscribers;
    miss_on_topic(shard, subscriber_table_topic(table, (tyd_topic){loss->opcode, loss->token}),
                  loss->from);
    for (uint32_t index = 1; loss->opcode == EVERY_TOPIC && index <= table->topics.highest; index++)
        miss_on_topic(shard, registry_live(&table->topics, index), 0);
    envelope_free(shard, loss);
    return TYD_OK;
}

/* The seldom-used ways into and out of a mailbox. */
#include "scheduler/mailbox.h"

#include "message/ring_backlog.h"

void mailbox_put_first(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    actor->depth += kind_is_counted(envelope->kind);
    envelope->queued_at = shard_now(shard);
    envelope->next = actor->mailbox.first;
    actor->mailbox.first = envelope;
    if (!envelope->next) actor->mailbox.last = envelope;
    counter_add(&shard->metrics.mailbox_depth, 1);
    actor_schedule(shard, actor);
}

NOINLINE struct envelope_list mailbox_take_stale(struct shard *shard, struct actor *actor,
                                                 envelope_test *is_stale) {
    struct envelope_list stale = {0}, kept = {0};
    for (struct envelope *first; (first = actor->mailbox.first);) {
        if (is_stale(shard, actor, first)) {
            envelopes_append(&stale, mailbox_pop(shard, actor));
        } else {
            envelopes_append(&kept, envelopes_take(&actor->mailbox));
        }
    }
    envelopes_move(&actor->mailbox, &kept);
    if (!(actor->flags & ACTOR_HAS_PARKED)) return stale;

    struct envelope_list *parked = &actor_extras(shard, actor)->parked;
    for (struct envelope *first; (first = parked->first);) {
        if (is_stale(shard, actor, first)) {
            envelopes_append(&stale, mailbox_unpark(shard, actor));
        } else {
            envelopes_append(&kept, envelopes_take(parked));
        }
    }
    envelopes_move(parked, &kept);
    if (!parked->first) actor_clear_flags(actor, ACTOR_HAS_PARKED);
    return stale;
}

tyd_status mailbox_park(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    if (!extras) return TYD_NO_MEMORY;
    envelopes_append(&extras->parked, envelope);
    actor->flags |= ACTOR_HAS_PARKED;
    mailbox_note_crowding(shard, actor);
    counter_add(&shard->metrics.mailbox_parked, 1);
    shard->parked_posts += is_posted(envelope);
    return TYD_OK;
}

struct envelope *mailbox_unpark(struct shard *shard, struct actor *actor) {
    struct envelope *envelope = envelopes_take(&actor_extras(shard, actor)->parked);
    counter_subtract(&shard->metrics.mailbox_parked, 1);
    shard->parked_posts -= is_posted(envelope);
    return envelope;
}

struct envelope_list mailbox_take_all(struct shard *shard, struct actor *actor) {
    struct envelope_list all = {0}, *parked = &actor_extras(shard, actor)->parked;
    actor_clear_flags(actor, ACTOR_HAS_PARKED);
    while (actor->mailbox.first) envelopes_append(&all, mailbox_pop(shard, actor));
    while (parked->first) envelopes_append(&all, mailbox_unpark(shard, actor));
    return all;
}

/* A core's subscribers share one body, so only the first to queue it pays for that. */
static size_t cost_of(const struct envelope *event) {
    bool is_paid_for = event->size == BODY_IS_SHARED && event->body.outside.share->queued > 0;
    return is_paid_for ? sizeof *event : envelope_bytes(event);
}

bool mailbox_has_room_for_event(struct shard *shard, const struct actor *actor,
                                const struct envelope *event) {
    return event_bytes_fit(&shard->rings, actor_extras(shard, actor)->event_bytes + cost_of(event));
}

void mailbox_count_event(struct shard *shard, const struct actor *actor,
                         const struct envelope *event) {
    struct actor_extras *extras = actor_extras(shard, actor);
    extras->events++;
    extras->event_bytes += envelope_bytes(event);
    counter_add(&shard->metrics.event_bytes, cost_of(event));
    if (event->size == BODY_IS_SHARED) event->body.outside.share->queued++;
}

void mailbox_uncount_event(struct shard *shard, const struct actor *actor,
                           const struct envelope *event) {
    struct actor_extras *extras = actor_extras(shard, actor);
    extras->events--;
    extras->event_bytes -= envelope_bytes(event);
    if (event->size == BODY_IS_SHARED) event->body.outside.share->queued--;
    counter_subtract(&shard->metrics.event_bytes, cost_of(event));
}

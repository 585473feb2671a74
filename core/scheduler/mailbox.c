/* The seldom-used ways into and out of a mailbox. */
#include "scheduler/mailbox.h"

#include "request/requests.h"
#include "scheduler/delivery.h"

void mailbox_admit(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct envelope *receipt = NULL;
    if (UNLIKELY(envelope->kind == KIND_SEND_WAITING) && !(actor->flags & ACTOR_STOPPING)) {
        receipt = request_new_answer(shard, envelope);
        envelope->kind = KIND_SEND;
    }
    if (envelope->kind == KIND_EVENT) backlog_add(shard, actor, envelope);
    mailbox_put(shard, actor, envelope);
    if (receipt) dispatch(shard, receipt);
}

void mailbox_put_first(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    CHECK(!kind_is_counted(envelope->kind));
    envelope->queued_at = shard_now(shard);
    envelope->next = actor->mailbox.first;
    actor->mailbox.first = envelope;
    if (!envelope->next) actor->mailbox.last = envelope;
    counter_add(&shard->metrics.mailbox_depth, 1);
}

NOINLINE void mailbox_purge(struct shard *shard, struct actor *actor,
                            bool (*is_stale)(const struct shard *, const struct envelope *)) {
    struct envelope_list all = actor->mailbox;
    actor->mailbox.first = NULL;
    for (struct envelope *envelope; (envelope = envelopes_take(&all));) {
        if (!is_stale(shard, envelope)) {
            envelopes_append(&actor->mailbox, envelope);
            continue;
        }
        CHECK(!kind_is_counted(envelope->kind));
        counter_subtract(&shard->metrics.mailbox_depth, 1);
        envelope_free(shard, envelope);
    }
}

/* An actor that has asked for a stack will take its first message as soon as it runs. */
static bool is_about_to_take(const struct shard *shard, const struct actor *actor) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (actor->flags & ACTOR_HAS_FIBER) return !extras->fiber->envelope;
    return extras && !list_is_empty(&extras->starved);
}

static struct envelope *take_back_parked(struct shard *shard, struct actor *actor,
                                         const struct envelope *order) {
    if (!(actor->flags & ACTOR_HAS_PARKED)) return NULL;
    struct envelope_list *parked = &actor_extras(shard, actor)->parked;
    struct envelope *envelope = envelopes_withdraw(parked, order->from, order->token);
    counter_subtract(&shard->metrics.mailbox_parked, envelope != NULL);
    if (!parked->first) actor_clear_flags(actor, ACTOR_HAS_PARKED);
    return envelope;
}

static struct envelope *take_back_queued(struct shard *shard, struct actor *actor,
                                         const struct envelope *order) {
    const struct envelope *first = actor->mailbox.first;
    bool is_first = first && first->from == order->from && first->token == order->token;
    if (is_first && is_about_to_take(shard, actor)) return NULL;
    struct envelope *envelope = envelopes_withdraw(&actor->mailbox, order->from, order->token);
    if (!envelope) return NULL;
    envelope->to = actor->id;
    actor->depth--;
    counter_subtract(&shard->metrics.mailbox_depth, 1);
    if (actor->flags & ACTOR_HAS_PARKED) mailbox_admit_parked(shard, actor);
    return envelope;
}

void mailbox_withdraw(struct shard *shard, struct actor *actor, const struct envelope *order) {
    struct envelope *envelope = take_back_parked(shard, actor, order);
    if (order->status != TYD_OK) {
        if (!envelope) envelope = take_back_queued(shard, actor, order);
        if (envelope) request_answer_with(shard, envelope, order->status);
    } else if (envelope) {
        count_undelivered(shard, TYD_FULL);
        envelope_free(shard, envelope);
    }
}

tyd_status mailbox_park(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    if (!extras) return TYD_NO_MEMORY;
    envelopes_append(&extras->parked, envelope);
    actor->flags |= ACTOR_HAS_PARKED;
    mailbox_note_crowding(shard, actor);
    counter_add(&shard->metrics.mailbox_parked, 1);
    shard->parked_posts += envelope->kind == KIND_POST;
    return TYD_OK;
}

static struct envelope *take_parked(struct shard *shard, struct envelope_list *parked) {
    struct envelope *envelope = envelopes_take(parked);
    counter_subtract(&shard->metrics.mailbox_parked, 1);
    shard->parked_posts -= envelope->kind == KIND_POST;
    return envelope;
}

void mailbox_admit_parked(struct shard *shard, struct actor *actor) {
    struct envelope_list *parked = &actor_extras(shard, actor)->parked;
    /* However full other senders keep the mailbox, the parked get every second place. */
    actor->flags ^= ACTOR_OWES_PARKED;
    bool is_owed = actor->flags & ACTOR_OWES_PARKED && !mailbox_is_full(shard, actor);
    for (; parked->first && (is_owed || !mailbox_is_half_full(shard, actor)); is_owed = false) {
        mailbox_admit(shard, actor, take_parked(shard, parked));
    }
    if (!parked->first) actor_clear_flags(actor, ACTOR_HAS_PARKED);
}

struct envelope_list mailbox_take_all(struct shard *shard, struct actor *actor) {
    struct envelope_list all = {0}, *parked = &actor_extras(shard, actor)->parked;
    actor_clear_flags(actor, ACTOR_HAS_PARKED);
    while (actor->mailbox.first) envelopes_append(&all, mailbox_take(shard, actor));
    while (parked->first) envelopes_append(&all, take_parked(shard, parked));
    return all;
}

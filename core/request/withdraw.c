/* Finds and removes what a KIND_WITHDRAW names. */
#include "request/withdraw.h"

#include "request/answers.h"
#include "scheduler/delivery.h"
#include "scheduler/fiber.h"

/* An actor that has asked for a stack will take its first message as soon as it runs. */
static bool is_about_to_take(const struct shard *shard, const struct actor *actor) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (actor->flags & ACTOR_HAS_FIBER) /* a stop hook has no message, and takes none */
        return !extras->fiber->envelope &&
               extras->fiber->ctx.handler == &shard->handlers[NO_HANDLER];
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
    if (actor->flags & ACTOR_HAS_PARKED) delivery_admit_parked(shard, actor);
    return envelope;
}

static void take_back(struct shard *shard, struct actor *actor, const struct envelope *order) {
    struct envelope *envelope = take_back_parked(shard, actor, order);
    if (!envelope && (order->status != TYD_OK || order->opcode == KIND_INNER_CALL))
        envelope = take_back_queued(shard, actor, order);
    if (!envelope) return;
    if (order->status != TYD_OK) {
        request_answer_with(shard, envelope, order->status);
    } else {
        count_undelivered(shard, TYD_FULL);
        envelope_free(shard, envelope);
    }
}

tyd_status withdraw_receive(struct shard *shard, struct actor *actor, struct envelope *order) {
    struct envelope *drain = envelopes_withdraw(&shard->drains, order->from, order->token);
    if (drain && order->status == TYD_DEADLOCK) {
        request_answer_with(shard, drain, TYD_DEADLOCK);
    } else if (drain) {
        envelope_free(shard, drain);
    } else {
        take_back(shard, actor, order);
    }
    envelope_free(shard, order);
    return TYD_OK;
}

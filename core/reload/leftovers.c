/* Looks through an actor's mailbox, timers and subscriptions. */
#include "reload/leftovers.h"

#include "event/events.h"
#include "persist/mail.h"
#include "scheduler/again.h"
#include "scheduler/delivery.h"
#include "timer/actor_timers.h"

static tyd_status refusal_of_size(const struct handler *handler, size_t size) {
    if (!handler->fn) return TYD_UNKNOWN_OPCODE;
    return handler_accepts(handler, size) ? TYD_OK : TYD_BAD_SIZE;
}

static tyd_status refusal_of(const struct shard *shard, const struct envelope *envelope) {
    if (!kind_is_counted(envelope->kind)) return TYD_OK;
    const struct handler *handler = &shard->handlers[envelope->handler];
    if (envelope->kind == KIND_AGAIN)
        return again_is_taken_by(envelope, handler) ? TYD_OK : TYD_UNKNOWN_OPCODE;
    if (envelope->kind == KIND_FRAME && !handler->from_client) return TYD_UNKNOWN_OPCODE;
    tyd_bytes body = envelope->kind == KIND_MAIL ? mail_body(envelope) : envelope_body(envelope);
    return refusal_of_size(handler, body.size);
}

static bool is_refused(const struct shard *shard, const struct actor *actor,
                       const struct envelope *envelope) {
    return refusal_of(shard, envelope) != TYD_OK;
}

static void return_mail(struct shard *shard, struct actor *actor) {
    struct envelope_list refused = mailbox_take_stale(shard, actor, is_refused);
    if (refused.first && actor->flags & ACTOR_HAS_PARKED) delivery_admit_parked(shard, actor);
    for (struct envelope *each; (each = envelopes_take(&refused));)
        return_to_sender(shard, each, refusal_of(shard, each));
}

/* As if it had sent itself that message. */
static void tell(struct shard *shard, const struct actor *actor, uint16_t opcode, tyd_status why) {
    struct envelope *lost = envelope_new(shard, KIND_SEND, actor->id);
    if (!lost) {
        count_undelivered(shard, why);
        return;
    }
    lost->from = actor->id;
    lost->opcode = opcode;
    return_to_sender(shard, lost, why);
}

/* `*handler` is the one that refuses. */
static tyd_status refusal_of_timer(const struct shard *shard, const struct actor_timer *timer,
                                   const struct handler **handler) {
    uint8_t role = timer->base.role;
    if (role == ROLE_ALARM) return TYD_OK;
    if (role != ROLE_PLANNED) {
        *handler = &shard->handlers[timer->handler];
        if (timer_is_internal(timer))
            return (*handler)->fn || !timer->handler ? TYD_OK : TYD_UNKNOWN_OPCODE;
        return refusal_of_size(*handler, role == ROLE_PREFETCHING ? sizeof(void *) : role);
    }
    timer_plan *plan = timer->base.plan;
    for (size_t step = 0; step < plan->step_count; step++) {
        const struct timer_action *action = timer_plan_action(plan, step);
        *handler = &shard->handlers[action->handler];
        if (step < plan->step) continue;
        if (action->work && !shard->catalog->works[action->work - 1].fn) return TYD_NOT_FOUND;
        tyd_status status = refusal_of_size(*handler, action->size);
        if (status != TYD_OK && !(status == TYD_BAD_SIZE && action->work)) return status;
    }
    return TYD_OK;
}

static void end_timers(struct shard *shard, struct actor *actor) {
    for (uint32_t index = actor->first_timer, next; index; index = next) {
        struct actor_timer *timer = timer_at(shard, index);
        next = timer->next;
        const struct handler *handler = NULL;
        tyd_status why = refusal_of_timer(shard, timer, &handler);
        if (why == TYD_OK) continue;
        actor_timer_cancel(shard, timer, index);
        tell(shard, actor, handler->opcode, why);
    }
}

static void end_subscriptions(struct shard *shard, struct actor *actor,
                              const struct actor_type *was) {
    const struct actor_type *is = actor->type;
    list *all = &actor_extras(shard, actor)->subscriptions;
    LIST_FOR_EACH (each, all, struct subscription, in_subscriber) {
        bool has_owner = part_is_in_both(was, is, each->scope >> ID_INDEX_BITS);
        if (has_owner && type_handler(was, each->opcode) == type_handler(is, each->opcode))
            continue;
        if (has_owner) tell(shard, actor, each->opcode, TYD_UNKNOWN_OPCODE);
        events_unsubscribe(shard, each->topic->name, each->scope);
    }
    /* A gap of a part that has gone has nobody left to tell, and becomes a task with nothing to do.
     */
    for (struct envelope *each = actor->mailbox.first; each; each = each->next) {
        if (each->kind == KIND_GAP && !part_is_in_both(was, is, each->from >> ID_INDEX_BITS))
            each->kind = KIND_REFIT;
    }
}

void leftovers_drop(struct shard *shard, struct actor *actor, const struct actor_type *was) {
    return_mail(shard, actor);
    end_timers(shard, actor);
    if (actor->extras) end_subscriptions(shard, actor, was);
}

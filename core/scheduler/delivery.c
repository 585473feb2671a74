/* Gets an envelope to its actor or client, or tells its sender why not. */
#include "scheduler/delivery.h"

#include "scheduler/deadlock.h"

/* Whether something holds back its sender, so that it needs no limit of its own. */
static bool can_wait(const struct envelope *envelope) {
    switch (envelope->kind) {
    case KIND_SEND:
    case KIND_POSTED_ASK:
    case KIND_ASK: return envelope->is_patient;
    default: return true;
    }
}

static bool is_promised_room(const struct envelope *envelope) {
    return (envelope->kind == KIND_SEND || envelope->kind == KIND_ASK) && envelope->has_room;
}

/* As mailbox_put, and lets go a sender that waits for room. */
static void admit(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct envelope *receipt = NULL;
    if (UNLIKELY(envelope->kind == KIND_SEND_WAITING) && !(actor->flags & ACTOR_STOPPING)) {
        receipt = answer_new(shard, envelope);
        envelope->kind = KIND_SEND;
    }
    if (envelope->kind == KIND_EVENT) mailbox_count_event(shard, actor, envelope);
    mailbox_put(shard, actor, envelope);
    if (receipt) dispatch(shard, receipt);
}

void delivery_admit_parked(struct shard *shard, struct actor *actor) {
    struct envelope_list *parked = &actor_extras(shard, actor)->parked;
    /* However full other senders keep the mailbox, the parked get every second place. */
    actor->flags ^= ACTOR_OWES_PARKED;
    bool is_owed = actor->flags & ACTOR_OWES_PARKED && !mailbox_is_full(shard, actor);
    for (; parked->first && (is_owed || !mailbox_is_half_full(shard, actor)); is_owed = false)
        admit(shard, actor, mailbox_unpark(shard, actor));
    if (!parked->first) actor_clear_flags(actor, ACTOR_HAS_PARKED);
}

/* At shutdown its publisher's other messages may be parked, and it must not overtake them. */
static tyd_status deliver_event(struct shard *shard, struct actor *actor, struct envelope *event) {
    if (UNLIKELY(!mailbox_has_room_for_event(shard, actor, event))) return TYD_FULL;
    if (UNLIKELY(event->is_patient && actor->flags & ACTOR_HAS_PARKED))
        return mailbox_park(shard, actor, event);
    admit(shard, actor, event);
    return TYD_OK;
}

/* Whether it is an operator's, which comes from outside the cores. It then has its handler. */
static NOINLINE bool is_edit(const struct shard *shard, const struct actor *actor,
                             struct envelope *envelope) {
    if (envelope->kind != KIND_POSTED_ASK || envelope->opcode != OPCODE_EDIT ||
        !actor->type->def.is_persistent)
        return false;
    envelope->handler = type_runtime_handler(actor->type, OPCODE_EDIT);
    return handler_accepts(&shard->handlers[envelope->handler], envelope_body(envelope).size);
}

static tyd_status deliver_message(struct shard *shard, struct actor *actor,
                                  struct envelope *envelope) {
    uint16_t event = envelope->handler;
    tyd_status status = catalog_match(shard->catalog, actor->type, envelope->opcode,
                                      envelope_body(envelope).size, &envelope->handler);
    if (envelope->kind == KIND_FRAME && !shard->handlers[envelope->handler].from_client)
        return TYD_UNKNOWN_OPCODE;
    if (UNLIKELY(status != TYD_OK) && !is_edit(shard, actor, envelope)) return status;
    if (envelope->kind == KIND_EVENT) {
        envelope->opcode = event;
        return deliver_event(shard, actor, envelope);
    }

    if (UNLIKELY(is_promised_room(envelope))) {
        admit(shard, actor, envelope);
        return TYD_OK;
    }
    bool must_park = mailbox_is_half_full(shard, actor) && can_wait(envelope);
    if (envelope->kind == KIND_CALL || (envelope->kind == KIND_SEND_WAITING && must_park)) {
        status = deadlock_check(shard, actor, envelope);
        if (UNLIKELY(status != TYD_OK)) return status;
    }
    if (UNLIKELY(must_park)) return mailbox_park(shard, actor, envelope);
    if (UNLIKELY(mailbox_is_full(shard, actor))) {
        mailbox_note_crowding(shard, actor);
        return TYD_FULL;
    }
    admit(shard, actor, envelope);
    return TYD_OK;
}

/* The actor may have handed over, or its spawn may still be on its way from another core. */
static tyd_status deliver_to_absent(struct shard *shard, struct envelope *envelope) {
    struct actor *slot = actor_table_on_loan(&shard->actors, envelope->to);
    if (!slot) return shard->wiring->forward(shard, envelope);
    if (envelope->kind == KIND_STOP) {
        slot->flags |= ACTOR_STOPPING;
        envelope_free(shard, envelope);
        return TYD_OK;
    }
    if (!can_wait(envelope) && slot->depth++ >= shard_limits(shard)->mailbox) return TYD_FULL;
    shard->parked_posts += is_posted(envelope);
    envelopes_append(&slot->mailbox, envelope);
    return TYD_OK;
}

/* The envelope stays the caller's if this fails. */
static ALWAYS_INLINE tyd_status deliver(struct shard *shard, struct envelope *envelope) {
    uint8_t kind = envelope->kind;
    if (kind >= KIND_FIRST_FOR_CORE) return shard->wiring->kinds[kind].to_core(shard, envelope);
    struct actor *actor = actor_find(shard, envelope->to);
    if (UNLIKELY(!actor)) {
        tyd_status status =
            shard->border ? shard->wiring->cluster.divert(shard, envelope) : TYD_INVALID;
        if (status != TYD_INVALID) return status;
        status = shard->wiring->revive(shard, envelope);
        if (status != TYD_OK)
            return status == TYD_INVALID ? deliver_to_absent(shard, envelope) : status;
        actor = actor_at(shard, id_index(envelope->to));
    }
    if (kind > KIND_LAST_LIMITED)
        return shard->wiring->kinds[kind].to_actor(shard, actor, envelope);
    if (UNLIKELY(actor->flags & ACTOR_STOPPING)) return TYD_NOT_FOUND;
    return deliver_message(shard, actor, envelope);
}

void deliver_or_return(struct shard *shard, struct envelope *envelope) {
    tyd_status status = deliver(shard, envelope);
    if (UNLIKELY(status != TYD_OK)) return_to_sender(shard, envelope, status);
}

NOINLINE void dispatch(struct shard *shard, struct envelope *envelope) {
    if (id_is_here(shard, envelope->to)) {
        deliver_or_return(shard, envelope);
    } else if (LIKELY(id_is_near(shard->shared, envelope->to))) {
        link_send(&shard->rings, id_core(envelope->to), envelope);
    } else if (id_is_far(shard->shared, envelope->to)) {
        shard->wiring->cluster.send(shard, envelope);
    } else {
        return_to_sender(shard, envelope, TYD_NOT_FOUND);
    }
}

tyd_status delivery_check_way(struct shard *shard, uint64_t to, bool is_patient) {
    if (UNLIKELY(shard->is_stand_in)) return TYD_STOPPED;
    if (UNLIKELY(!id_is_near(shard->shared, to)))
        return id_is_far(shard->shared, to) ? shard->wiring->cluster.foresee(shard, to, is_patient)
                                            : TYD_NOT_FOUND;
    if (UNLIKELY(to == 0)) return TYD_NOT_FOUND;
    return !is_patient && !id_is_here(shard, to) && link_is_full(&shard->rings, id_core(to))
               ? TYD_FULL
               : TYD_OK;
}

static tyd_status cross(struct shard *shard, struct envelope *envelope) {
    TYD_TRY(delivery_check_way(shard, envelope->to, envelope->is_patient));
    dispatch(shard, envelope);
    return TYD_OK;
}

NOINLINE tyd_status dispatch_or_refuse(struct shard *shard, struct envelope *envelope) {
    if (UNLIKELY(!envelope)) return count_undelivered(shard, TYD_NO_MEMORY);
    tyd_status status =
        id_is_here(shard, envelope->to) ? deliver(shard, envelope) : cross(shard, envelope);
    return LIKELY(status == TYD_OK) ? TYD_OK : delivery_refuse(shard, envelope, status);
}

tyd_status delivery_refuse(struct shard *shard, struct envelope *envelope, tyd_status status) {
    bool only_ends =
        envelope->kind == KIND_STOP || envelope->kind == KIND_KICK || envelope->kind == KIND_LEAVE;
    if (!only_ends && status != STATUS_GIVE_WAY) count_undelivered(shard, status);
    envelope_free(shard, envelope);
    return status;
}

tyd_status delivery_foresee(struct shard *shard, struct envelope *envelope) {
    TYD_TRY(delivery_check_way(shard, envelope->to, envelope->is_patient));
    if (!id_is_here(shard, envelope->to) || envelope->kind >= KIND_FIRST_FOR_CORE) return TYD_OK;
    const struct actor *actor = actor_find(shard, envelope->to);
    if (!actor) return TYD_OK; /* it may be unborn, or have an heir */
    if (actor->flags & ACTOR_STOPPING) return TYD_NOT_FOUND;
    if (!kind_is_counted(envelope->kind)) return TYD_OK;
    TYD_TRY(catalog_match(shard->catalog, actor->type, envelope->opcode,
                          envelope_body(envelope).size, &(uint16_t){0}));
    if (!envelope->is_patient && mailbox_is_full(shard, actor)) return TYD_FULL;
    envelope->has_room = true;
    return TYD_OK;
}

tyd_status count_undelivered(struct shard *shard, tyd_status reason) {
    metrics *counts = &shard->metrics;
    switch (reason) {
    case TYD_FULL: counter_add(&counts->undelivered_full, 1); break;
    case TYD_NOT_FOUND: counter_add(&counts->undelivered_not_found, 1); break;
    case TYD_STOPPED: counter_add(&counts->undelivered_stopped, 1); break;
    case TYD_UNKNOWN_OPCODE: counter_add(&counts->undelivered_unknown_opcode, 1); break;
    case TYD_BAD_SIZE: counter_add(&counts->undelivered_bad_size, 1); break;
    default: counter_add(&counts->undelivered_other, 1); break;
    }
    return reason;
}

void return_to_sender(struct shard *shard, struct envelope *envelope, tyd_status reason) {
    if (shard->wiring->kinds[envelope->kind].bounce) {
        shard->wiring->kinds[envelope->kind].bounce(shard, envelope, reason);
    } else {
        envelope_free(shard, envelope);
    }
}

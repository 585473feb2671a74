/* Gets an envelope to its actor or client, or tells its sender why not. */
#include "scheduler/delivery.h"

#include <inttypes.h>

#include "event/events.h"
#include "lifecycle/heirs.h"
#include "lifecycle/life.h"
#include "message/core_rings.h"
#include "request/drains.h"
#include "request/requests.h"
#include "request/waits.h"
#include "request/watch.h"
#include "scheduler/mailbox.h"

/* Whether something holds back its sender, so that it needs no limit of its own. */
static bool can_wait(const struct envelope *envelope) {
    switch (envelope->kind) {
    case KIND_SEND:
    case KIND_ASK: return envelope->is_patient;
    default: return true;
    }
}

/* At shutdown its publisher's other messages may be parked, and it must not overtake them. */
static tyd_status deliver_event(struct shard *shard, struct actor *actor, struct envelope *event) {
    if (UNLIKELY(!backlog_has_room(shard, actor, event))) return TYD_FULL;
    if (UNLIKELY(event->is_patient && actor->flags & ACTOR_HAS_PARKED))
        return mailbox_park(shard, actor, event);
    mailbox_admit(shard, actor, event);
    return TYD_OK;
}

static tyd_status deliver_message(struct shard *shard, struct actor *actor,
                                  struct envelope *envelope) {
    tyd_status status = catalog_match(shard->catalog, actor->type, envelope->opcode,
                                      envelope_body(envelope).size, &envelope->handler);
    if (envelope->kind == KIND_FRAME && !shard->handlers[envelope->handler].from_client) {
        return TYD_UNKNOWN_OPCODE;
    }
    if (UNLIKELY(status != TYD_OK)) return status;
    if (envelope->kind == KIND_EVENT) return deliver_event(shard, actor, envelope);

    bool must_park = mailbox_is_half_full(shard, actor) && can_wait(envelope);
    if (envelope->kind == KIND_CALL || (envelope->kind == KIND_SEND_WAITING && must_park)) {
        status = waits_depend(shard, actor, envelope);
        if (UNLIKELY(status != TYD_OK)) return status;
    }
    if (UNLIKELY(must_park)) return mailbox_park(shard, actor, envelope);
    if (UNLIKELY(mailbox_is_full(shard, actor))) {
        mailbox_note_crowding(shard, actor);
        return TYD_FULL;
    }
    mailbox_admit(shard, actor, envelope);
    return TYD_OK;
}

static tyd_status deliver_notice(struct shard *shard, struct actor *actor,
                                 struct envelope *notice) {
    struct fiber *fiber = waiting_fiber(shard, actor);
    if (fiber && fiber->unborn_heir && fiber->unborn_heir == notice->from) {
        wait_end(shard, fiber, notice->status);
        envelope_free(shard, notice);
        return TYD_OK;
    }
    struct actor_extras *extras =
        actor->type->has_hook[HOOK_UNDELIVERED] ? actor_need_extras(shard, actor) : NULL;
    if (!extras) {
        counter_add(&shard->metrics.notices_unheard, notice->token);
        shard_warn(shard, actor->type->module,
                   "opcode %u from %s %" PRIu64 " did not reach %" PRIu64 ": %s", notice->opcode,
                   actor->type->def.name, actor->id, notice->from, tyd_status_text(notice->status));
        envelope_free(shard, notice);
    } else if (extras->notice) {
        extras->notice->token += notice->token;
        envelope_free(shard, notice);
    } else {
        extras->notice = notice;
        mailbox_put(shard, actor, notice);
    }
    return TYD_OK;
}

/* The actor may have handed over, or its spawn may still be on its way from another core. */
static tyd_status deliver_to_absent(struct shard *shard, struct envelope *envelope) {
    struct actor *slot = actor_table_on_loan(&shard->actors, envelope->to);
    if (!slot) return heirs_forward(shard, envelope);
    if (envelope->kind == KIND_STOP) {
        slot->flags |= ACTOR_STOPPING;
        envelope_free(shard, envelope);
        return TYD_OK;
    }
    if (!can_wait(envelope) && slot->depth++ >= shard_limits(shard)->mailbox) return TYD_FULL;
    shard->parked_posts += envelope->kind == KIND_POST;
    envelopes_append(&slot->mailbox, envelope);
    return TYD_OK;
}

/* A stopping actor takes no more messages, but its stop hook may wait, and be waited for. */
static tyd_status deliver_other(struct shard *shard, struct actor *actor,
                                struct envelope *envelope) {
    bool is_stopping = actor->flags & ACTOR_STOPPING;
    switch (envelope->kind) {
    case KIND_RETURN: return waits_receive_return(shard, actor, envelope);
    case KIND_WATCH: return watch_receive(shard, actor, envelope);
    case KIND_DRAIN: return drains_receive(shard, actor, envelope);
    case KIND_REPLY:
        return is_stopping ? TYD_NOT_FOUND : request_receive_reply(shard, actor, envelope);
    case KIND_NOTICE: return is_stopping ? TYD_NOT_FOUND : deliver_notice(shard, actor, envelope);
    case KIND_LEGACY: heirs_receive_legacy(shard, actor, envelope); return TYD_OK;
    case KIND_TRACE: heirs_receive_trace(shard, actor, envelope); return TYD_OK;
    case KIND_UNWATCH: watch_withdraw(shard, envelope->token); break;
    case KIND_WITHDRAW:
        if (!drains_withdraw(shard, envelope)) mailbox_withdraw(shard, actor, envelope);
        break;
    case KIND_STOP:
        if (is_stopping) return TYD_NOT_FOUND;
        life_stop(shard, actor);
        break;
    default: check_failed(__FILE__, __LINE__, "no other kind is sent to an actor");
    }
    envelope_free(shard, envelope);
    return TYD_OK;
}

/* The envelope stays the caller's if this fails. */
static ALWAYS_INLINE tyd_status deliver(struct shard *shard, struct envelope *envelope) {
    if (envelope->kind >= KIND_FIRST_FOR_CORE) {
        if (envelope->kind == KIND_SPAWN) return life_receive_spawn(shard, envelope);
        if (envelope->kind == KIND_PUBLISH) return events_receive(shard, envelope);
        if (envelope->kind == KIND_HEIR_NEWS) return heirs_receive_news(shard, envelope);
        if (envelope->kind == KIND_LOSS) return backlog_receive_loss(shard, envelope);
        if (UNLIKELY(!shard->to_client)) return TYD_NOT_FOUND; /* modules are being prepared */
        return shard->to_client(shard->to_client_context, envelope);
    }
    struct actor *actor = actor_find(shard, envelope->to);
    if (UNLIKELY(!actor)) return deliver_to_absent(shard, envelope);
    if (!kind_is_counted(envelope->kind)) return deliver_other(shard, actor, envelope);
    if (UNLIKELY(actor->flags & ACTOR_STOPPING)) return TYD_NOT_FOUND;
    return deliver_message(shard, actor, envelope);
}

void deliver_or_return(struct shard *shard, struct envelope *envelope) {
    tyd_status status = deliver(shard, envelope);
    if (UNLIKELY(status != TYD_OK)) return_to_sender(shard, envelope, status);
}

NOINLINE void dispatch(struct shard *shard, struct envelope *envelope) {
    uint32_t core = id_core(envelope->to);
    if (core == shard->core) {
        deliver_or_return(shard, envelope);
    } else {
        link_send(shard, core, envelope);
    }
}

static tyd_status cross(struct shard *shard, uint32_t core, struct envelope *envelope) {
    if (core >= shard->shared->core_count || envelope->to == 0) return TYD_NOT_FOUND;
    if (UNLIKELY(!envelope->is_patient && link_is_full(shard, core))) return TYD_FULL;
    link_send(shard, core, envelope);
    return TYD_OK;
}

NOINLINE tyd_status dispatch_or_refuse(struct shard *shard, struct envelope *envelope) {
    if (UNLIKELY(!envelope)) return count_undelivered(shard, TYD_NO_MEMORY);
    uint32_t core = id_core(envelope->to);
    tyd_status status =
        core == shard->core ? deliver(shard, envelope) : cross(shard, core, envelope);
    if (LIKELY(status == TYD_OK)) return TYD_OK;
    bool only_ends =
        envelope->kind == KIND_STOP || envelope->kind == KIND_KICK || envelope->kind == KIND_LEAVE;
    if (!only_ends) count_undelivered(shard, status);
    envelope_free(shard, envelope);
    return status;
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

void send_notice(struct shard *shard, struct envelope *envelope, tyd_status reason,
                 uint64_t count) {
    uint64_t sender = envelope->from;
    bool was_for_client = envelope->kind >= KIND_FIRST_FOR_CLIENT;
    bool was_spawn = envelope->kind == KIND_SPAWN || envelope->kind == KIND_START;
    if (sender == 0) {
        shard_warn(shard, NULL, "opcode %u from outside any actor did not reach %" PRIu64 ": %s",
                   was_spawn ? 0 : envelope->opcode, envelope->to, tyd_status_text(reason));
        envelope_free(shard, envelope);
        return;
    }
    envelope_drop_body(shard, envelope);
    *envelope = (struct envelope){
        .kind = KIND_NOTICE,
        .to = sender,
        .from = was_for_client ? 0 : envelope->to,
        .opcode = was_spawn ? 0 : envelope->opcode,
        .status = status_on_wire(reason),
        .token = count,
    };
    dispatch(shard, envelope);
}

void return_to_sender(struct shard *shard, struct envelope *envelope, tyd_status reason) {
    switch ((envelope_kind)envelope->kind) {
    case KIND_ASK:
    case KIND_CALL:
    case KIND_SEND_WAITING:
    case KIND_FRAME:
        request_finish(shard, envelope, count_undelivered(shard, reason), false);
        break;
    case KIND_DRAIN:
    case KIND_WATCH:
        if (reason == TYD_NO_MEMORY) count_undelivered(shard, reason);
        request_finish(shard, envelope, reason, false);
        break;
    case KIND_SEND:
    case KIND_POST:
    case KIND_EVENT:
    case KIND_PUBLISH:
    case KIND_PUSH:
    case KIND_BIND:
    case KIND_LOGIN:
    case KIND_JOIN:
    case KIND_BROADCAST:
    case KIND_SPAWN:
    case KIND_START: send_notice(shard, envelope, count_undelivered(shard, reason), 1); break;
    case KIND_REPLY:
    case KIND_RETURN:
    case KIND_RESPONSE:
        if ((uint32_t)envelope->token != 0) counter_add(&shard->metrics.late_replies, 1);
        envelope_free(shard, envelope);
        break;
    case KIND_NOTICE:
        shard_warn(shard, NULL,
                   "opcode %u from %" PRIu64 ", which has stopped, did not reach %" PRIu64 ": %s",
                   envelope->opcode, envelope->to, envelope->from,
                   tyd_status_text(envelope->status));
        envelope_free(shard, envelope);
        break;
    case KIND_LEGACY: heirs_receive_legacy(shard, NULL, envelope); break;
    case KIND_TRACE: heirs_receive_trace(shard, NULL, envelope); break;
    case KIND_HEIR_NEWS:
    case KIND_TIMER:
    case KIND_GAP:
    case KIND_LOSS:
    case KIND_RETIRE:
    case KIND_STOP:
    case KIND_WITHDRAW:
    case KIND_UNWATCH:
    case KIND_KICK:
    case KIND_LEAVE:
    case KIND_MAKE_ROOM:
    case KIND_ADOPT: envelope_free(shard, envelope); break;
    }
}

/* Starts and stops actors. */
#include "lifecycle/life.h"

#include "event/events.h"
#include "lifecycle/heirs.h"
#include "lifecycle/restart.h"
#include "request/deferred_replies.h"
#include "request/waits.h"
#include "request/watch.h"
#include "scheduler/delivery.h"
#include "scheduler/mailbox.h"
#include "turn/handling.h"

static tyd_status run_start_hooks(tyd_ctx *ctx) {
    struct actor *actor = ctx->actor;
    while (actor->parts_started < actor->type->part_count && !(actor->flags & ACTOR_ENDING)) {
        const struct actor_part *part = &actor->type->parts[actor->parts_started];
        tyd_status status = TYD_OK;
        if (part->def.on_start)
            status = part->def.on_start(ctx, life_enter_hook(ctx, part, HOOK_START));
        if (status != TYD_OK) return status;
        actor->parts_started++;
    }
    return TYD_OK;
}

void life_start(tyd_ctx *ctx, struct envelope *envelope) {
    struct shard *shard = ctx->shard;
    struct actor *actor = ctx->actor;
    ctx->start = envelope;
    tyd_status status =
        actor->type->def.is_persistent ? shard->shared->persistence->load(ctx) : TYD_OK;
    if (status == TYD_OK) status = run_start_hooks(ctx);
    ctx->start = NULL;
    if (is_unwinding(ctx, status) && !actor->failure) {
        life_stop(shard, actor); /* it was told to unwind, which is no failure */
    } else if (status != TYD_OK) {
        handler_count_error(ctx);
        restart_fail(shard, actor, status);
    } else if (!actor->failure) {
        restart_note_success(shard, actor);
    }
    if (actor->failure && actor->type->def.route == TYD_SERVICE && !shard->failed_service.type) {
        shard->failed_service.type = actor->type->original;
        shard->failed_service.status = actor->failure;
    }
    if (actor->failure && actor->flags & ACTOR_STOPPING && envelope->from) {
        return_to_sender(shard, envelope, actor->failure);
    } else {
        envelope_free(shard, envelope);
    }
}

static void end_hold(struct shard *shard, struct actor *actor) {
    struct fiber *fiber = waiting_fiber(shard, actor);
    if (fiber) {
        if (!fiber->runs_stop_hooks) wait_cancel(shard, fiber);
    } else if (fiber_leave_queue(shard, actor)) {
        actor_release(shard, actor);
    } else {
        restart_wake(shard, actor);
    }
}

void life_stop(struct shard *shard, struct actor *actor) {
    actor->flags |= ACTOR_STOPPING;
    actor_schedule(shard, actor);
    if (actor->flags & ACTOR_HELD) end_hold(shard, actor);
}

void life_retire(struct shard *shard, struct actor *actor) {
    struct envelope *order = envelope_new(shard, KIND_RETIRE, actor->id);
    if (!order) {
        life_stop(shard, actor);
    } else if (actor->flags & ACTOR_HAS_PARKED) {
        mailbox_park(shard, actor, order);
    } else {
        mailbox_put(shard, actor, order);
    }
}

void life_vacate(struct shard *shard, struct actor *slot, uint64_t id, bool was_lent,
                 tyd_status reason) {
    CHECK(!slot->first_timer && !(slot->flags & (ACTOR_HAS_FIBER | ACTOR_HAS_PARKED)));
    if (slot->state) state_give(&shard->states, &shard->heap, slot->state, slot->type->state_size);
    if (slot->extras) {
        free(actor_extras(shard, slot)->restart_state);
        registry_remove(&shard->extras, actor_extras(shard, slot), slot->extras);
    }
    struct envelope_list early = slot->mailbox;
    actor_table_release(&shard->actors, slot, id, was_lent);

    for (struct envelope *envelope; (envelope = envelopes_take(&early));) {
        shard->parked_posts -= envelope->kind == KIND_POST;
        return_to_sender(shard, envelope, reason);
    }
}

void life_run_stop_hooks(tyd_ctx *ctx) {
    struct actor *actor = ctx->actor;
    for (; actor->parts_started > 0; actor->parts_started--) {
        const struct actor_part *part = &actor->type->parts[actor->parts_started - 1];
        if (part->def.on_stop) part->def.on_stop(ctx, life_enter_hook(ctx, part, HOOK_STOP));
    }
}

/* Ends what one run of the actor has started or taken on. */
static void let_go(struct shard *shard, struct actor *actor) {
    actor_timers_end_all(shard, actor);
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras) return;
    if (extras->record) shard->shared->persistence->let_go(shard, actor);
    events_unsubscribe_all(shard, extras);
    for (struct deferred_reply *kept;
         (kept = LIST_FIRST(&extras->kept, struct deferred_reply, link));) {
        deferred_reply_send(shard, kept, TYD_STOPPED);
    }
}

/* Those whom a persistent actor tells TYD_STOPPED try again, which would not help after a failure.
 */
void life_return_mail(struct shard *shard, struct actor *actor) {
    tyd_status reason =
        actor->type->def.is_persistent && actor->failure ? actor->failure : TYD_STOPPED;
    while (actor->mailbox.first) {
        struct envelope *envelope = mailbox_take(shard, actor);
        if (envelope->kind == KIND_START) {
            envelope_free(shard, envelope); /* it was stopped on purpose, which is no failure */
        } else {
            return_to_sender(shard, envelope, reason);
        }
    }
}

void life_rest(struct shard *shard, struct actor *actor) {
    actor->flags |= ACTOR_FAILING;
    actor_schedule(shard, actor);
    if (actor->flags & ACTOR_HELD) end_hold(shard, actor);
}

/* Its start waits in its mailbox, so whatever comes after that has it loaded again. */
static bool lie_down(struct shard *shard, struct actor *actor) {
    tyd_bytes key = shard->shared->persistence->key_of(actor_extras(shard, actor)->record);
    struct envelope *start = envelope_with(shard, KIND_START, actor->id, 0, key);
    let_go(shard, actor);
    if (!start) return false;
    if (actor->state) memset(actor->state, 0, actor->type->state_size);
    restart_put_start(shard, actor, start);
    actor_clear_flags(actor, ACTOR_FAILING | ACTOR_SCHEDULED);
    if (start->next) actor_schedule(shard, actor);
    return true;
}

void life_end(struct shard *shard, struct actor *actor) {
    bool has_heir = actor->extras && actor_extras(shard, actor)->has_heir;
    if (actor->flags & ACTOR_STOPPING || actor->failure || has_heir) {
        let_go(shard, actor);
        if (!(actor->flags & ACTOR_STOPPING) && !has_heir && restart_schedule(shard, actor)) return;
    } else if (lie_down(shard, actor)) {
        return;
    }
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (extras) heirs_bequeath(shard, actor);
    actor->flags |= ACTOR_STOPPING;

    if (extras && extras->name.text[0]) names_remove(names_of(shard, actor->type), &extras->name);
    life_return_mail(shard, actor);
    if (extras) watches_answer(shard, actor);
    counter_subtract(&shard->metrics.actors, 1);
    struct catalog *held = actor_is_outdated(shard, actor) ? actor->type->catalog : NULL;
    life_vacate(shard, actor, actor->id, actor->flags & ACTOR_ID_IS_LENT, TYD_STOPPED);
    if (held) catalog_switch_release(&shard->shared->catalog_switch, &held->holds);
}

tyd_status tyd_stop(tyd_ctx *ctx, tyd_actor actor) {
    if (ctx->actor && actor.bits == ctx->self) {
        life_stop(ctx->shard, ctx->actor);
        return TYD_OK;
    }
    return dispatch_or_refuse(ctx->shard, envelope_new(ctx->shard, KIND_STOP, actor.bits));
}

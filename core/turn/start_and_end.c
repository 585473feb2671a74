/* Runs an actor's start and stop hooks, and has every subsystem let go of it. */
#include "turn/start_and_end.h"

#include "event/events.h"
#include "lifecycle/heirs.h"
#include "lifecycle/restart.h"
#include "lifecycle/spawn.h"
#include "lifecycle/state_upgrade.h"
#include "lifecycle/stop.h"
#include "persist/keys.h"
#include "persist/records.h"
#include "request/deferred_replies.h"
#include "request/watch.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"
#include "scheduler/fiber.h"
#include "scheduler/handler_call.h"
#include "timer/actor_timers.h"

static tyd_status run_start_hooks(tyd_ctx *ctx) {
    struct actor *actor = ctx->actor;
    while (actor->parts_started < actor->type->part_count && !(actor->flags & ACTOR_ENDING)) {
        const struct actor_part *part = &actor->type->parts[actor->parts_started];
        tyd_status status = TYD_OK;
        if (part->def.on_start)
            status = part->def.on_start(ctx, context_enter_hook(ctx, part, HOOK_START));
        if (status != TYD_OK) return status;
        actor->parts_started++;
    }
    return TYD_OK;
}

void actor_start(tyd_ctx *ctx, struct envelope *envelope) {
    struct shard *shard = ctx->shard;
    struct actor *actor = ctx->actor;
    ctx->start = envelope;
    tyd_status status = actor->type->def.is_persistent ? record_load(ctx) : TYD_OK;
    if (status == TYD_OK) status = run_start_hooks(ctx);
    ctx->start = NULL;
    if (is_unwinding(ctx, status) && !actor->failure) {
        actor_stop(shard, actor); /* it was told to unwind, which is no failure */
    } else if (status != TYD_OK) {
        handler_count_error(ctx);
        restart_fail(shard, actor, status);
    } else if (!actor->failure) {
        restart_note_success(shard, actor);
    }
    if (actor->failure && actor->type->def.route == TYD_SERVICE &&
        !shard->turns->failed_service.type) {
        shard->turns->failed_service.type = actor->type->original;
        shard->turns->failed_service.status = actor->failure;
    }
    if (actor->failure && actor->flags & ACTOR_STOPPING && envelope->from) {
        return_to_sender(shard, envelope, actor->failure);
    } else {
        envelope_free(shard, envelope);
    }
}

void actor_run_stop_hooks(tyd_ctx *ctx) {
    struct actor *actor = ctx->actor;
    for (; actor->parts_started > 0; actor->parts_started--) {
        const struct actor_part *part = &actor->type->parts[actor->parts_started - 1];
        if (part->def.on_stop) part->def.on_stop(ctx, context_enter_hook(ctx, part, HOOK_STOP));
    }
}

/* Ends what one run of the actor has started or taken on. */
static void let_go(struct shard *shard, struct actor *actor) {
    actor_timers_end_all(shard, actor);
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras) return;
    if (extras->record) record_let_go(shard, actor);
    events_unsubscribe_all(shard, extras);
    LIST_FOR_EACH (kept, &extras->deferred, struct deferred_reply, link)
        deferred_reply_send(shard, kept, TYD_STOPPED);
}

/* Those a persistent actor tells TYD_STOPPED try again, which would not help after a failure. */
void actor_return_mail(struct shard *shard, struct actor *actor) {
    tyd_status reason =
        actor->type->def.is_persistent && actor->failure ? actor->failure : TYD_STOPPED;
    while (actor->mailbox.first) {
        struct envelope *envelope = delivery_take(shard, actor);
        if (envelope->kind == KIND_START) {
            envelope_free(shard, envelope); /* it was stopped on purpose, which is no failure */
        } else {
            return_to_sender(shard, envelope, reason);
        }
    }
}

/* Its start waits in its mailbox, so whatever comes after that has it loaded again. */
static bool lie_down(struct shard *shard, struct actor *actor) {
    tyd_bytes key = actor_key_of(actor_extras(shard, actor)->record);
    struct envelope *start = envelope_with(shard, KIND_START, actor->id, 0, key);
    let_go(shard, actor);
    if (!start) return false;
    if (actor->state) memset(actor->state, 0, actor->type->state_size);
    restart_put_start(shard, actor, start);
    actor_clear_flags(actor, ACTOR_FAILING | ACTOR_SCHEDULED);
    if (start->next) actor_schedule(shard, actor);
    return true;
}

/* A restart is on the latest code, with the state that the actor was spawned with. */
static bool renew_state(struct shard *shard, struct actor *actor) {
    const struct restart_state *self = actor_extras(shard, actor)->restart_state;
    struct catalog *own = actor->type->catalog;
    if (own != shard->catalog) {
        if (!state_upgrade(shard, actor)) return false;
        hold_release(&own->holds);
    }
    if (!actor->state) return true;
    memset(actor->state, 0, actor->type->state_size);
    return state_init(shard, actor, tyd_bytes_of(self->state, self->state_size), self->layout) ==
           TYD_OK;
}

void actor_end(struct shard *shard, struct actor *actor) {
    bool has_heir = actor->extras && actor_extras(shard, actor)->has_heir;
    if (actor->flags & ACTOR_STOPPING || actor->failure || has_heir) {
        let_go(shard, actor);
        bool may_restart = !(actor->flags & ACTOR_STOPPING) && !has_heir;
        if (may_restart && renew_state(shard, actor) && restart_schedule(shard, actor)) return;
    } else if (lie_down(shard, actor)) {
        return;
    }
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (extras) heirs_bequeath(shard, actor);
    actor->flags |= ACTOR_STOPPING;

    if (extras && extras->name.text[0]) names_remove(names_of(shard, actor->type), &extras->name);
    actor_return_mail(shard, actor);
    if (extras) watches_answer(shard, actor);
    counter_subtract(&shard->metrics.actors, 1);
    struct catalog *held = actor_is_outdated(shard, actor) ? actor->type->catalog : NULL;
    actor_vacate(shard, actor, actor->id, actor->flags & ACTOR_ID_IS_LENT, TYD_STOPPED);
    if (held) hold_release(&held->holds);
}

/* Runs an actor's start and stop hooks, and has every subsystem let go of it. */
#include "turn/start_and_end.h"

#include "event/events.h"
#include "lifecycle/heirs.h"
#include "lifecycle/restart.h"
#include "lifecycle/spawn.h"
#include "lifecycle/state_upgrade.h"
#include "lifecycle/stop.h"
#include "persist/pause.h"
#include "persist/records.h"
#include "persist/transaction.h"
#include "reload/actor_switch.h"
#include "reload/switching.h"
#include "request/deferred_replies.h"
#include "request/watch.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"
#include "scheduler/fiber.h"
#include "scheduler/handler_call.h"
#include "timer/actor_timers.h"
#include "turn/whole.h"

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

/* In its next life, so that its stop hooks free what this start has set up. */
static tyd_status start_again(struct shard *shard, struct actor *actor) {
    actor_stop(shard, actor);
    return record_nudge(shard, actor) ? TYD_OK : TYD_NO_MEMORY;
}

/* A start that a stop has cut short leaves nothing saved, so the next one is as the first. */
static tyd_status load_and_start(tyd_ctx *ctx) {
    const struct actor *actor = ctx->actor;
    tyd_status status = record_load(ctx);
    if (status == TYD_OK) status = run_start_hooks(ctx);
    if (status == TYD_OK) status = actor->failure;
    bool is_cut_short = status == TYD_OK && actor->parts_started < actor->type->part_count;
    status = transaction_end(ctx, is_cut_short ? TYD_STOPPED : status);
    record_note_start(ctx->shard, record_of(ctx), status);
    if (status == STATUS_GIVE_WAY && !actor->failure) return start_again(ctx->shard, ctx->actor);
    return is_cut_short ? TYD_OK : status_for_game(status);
}

void actor_start(tyd_ctx *ctx, struct envelope *envelope) {
    struct shard *shard = ctx->shard;
    struct actor *actor = ctx->actor;
    ctx->start = envelope;
    tyd_status status = (actor->type->def.is_persistent ? load_and_start : run_start_hooks)(ctx);
    ctx->start = NULL;
    if (is_unwinding(ctx, status) && !actor->failure) {
        actor_stop(shard, actor); /* it was told to unwind, which is no failure */
    } else if (status != TYD_OK) {
        handler_count_error(ctx);
        restart_fail(shard, actor, status);
    } else if (!actor->failure) {
        restart_note_success(shard, actor);
    }
    if (actor->type->def.route == TYD_SERVICE) switching_note_service(shard, actor);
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
    if (actor->parts_started == 0) return;
    bool had_failed = actor->failure != TYD_OK;
    whole_begin_hooks(ctx);
    for (; actor->parts_started > 0; actor->parts_started--) {
        const struct actor_part *part = &actor->type->parts[actor->parts_started - 1];
        if (part->def.on_stop && !part_is_idle(ctx->shard, actor, actor->parts_started - 1U))
            part->def.on_stop(ctx, context_enter_hook(ctx, part, HOOK_STOP));
    }
    whole_end_hooks(ctx, had_failed ? TYD_OK : actor->failure);
}

/* Ends what one run of the actor has started or taken on. */
static void let_go(struct shard *shard, struct actor *actor) {
    actor_timers_end_all(shard, actor);
    struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras) return;
    events_unsubscribe_all(shard, extras);
    LIST_FOR_EACH (kept, &extras->deferred, struct deferred_reply, link)
        deferred_reply_send(shard, kept, TYD_STOPPED);
}

static void return_one(struct shard *shard, struct envelope *envelope, tyd_status reason) {
    if (envelope->kind == KIND_START) {
        envelope_free(shard, envelope); /* it was stopped on purpose, which is no failure */
    } else {
        return_to_sender(shard, envelope, reason);
    }
}

void actor_return_mail(struct shard *shard, struct actor *actor) {
    while (actor->mailbox.first) return_one(shard, delivery_take(shard, actor), TYD_STOPPED);
}

/* It has had its place in a mailbox already. */
static void deliver_to_next_life(struct shard *shard, struct envelope *envelope) {
    if (envelope->kind == KIND_SEND || envelope->kind == KIND_ASK) {
        envelope->status = 0;
        envelope->has_room = true;
    }
    deliver_or_return(shard, envelope);
}

/* Why a message that it has left can't wait for its next life, or TYD_OK. */
static tyd_status refusal_of(const struct shard *shard, const struct actor *actor) {
    const struct record *record = actor_record(shard, actor);
    if (record && !record->has_started && actor->failure) return actor->failure;
    return actor->flags & ACTOR_STOPPING ? TYD_STOPPED : TYD_OK;
}

/* For a persistent actor, or a cluster's service. Its id and its messages are for its next life. */
static void end_for_now(struct shard *shard, struct actor *actor) {
    struct record *record = actor_record(shard, actor);
    tyd_status refusal = refusal_of(shard, actor);
    struct envelope_list mail = mailbox_take_all(shard, actor);
    const uint64_t id = actor->id;
    if (record) record_let_go(shard, record);
    actor_lie_down(shard, actor);
    for (struct envelope *each; (each = envelopes_take(&mail));) {
        each->to = id;
        bool is_for_key =
            each->kind == KIND_WAKE || (kind_is_counted(each->kind) && each->kind != KIND_EVENT);
        if (is_for_key && refusal == TYD_OK) {
            deliver_to_next_life(shard, each);
        } else {
            return_one(shard, each, refusal ? refusal : TYD_STOPPED);
        }
    }
}

/* A restart is on the latest code, with the state that the actor was spawned with. */
static bool renew_state(struct shard *shard, struct actor *actor) {
    const struct restart_state *self = actor_extras(shard, actor)->restart_state;
    if (actor_is_outdated(shard, actor) && !actor_switch_to_restart(shard, actor)) return false;
    if (!late_parts_reset(shard, actor)) return false;
    if (!actor->state) return true;
    memset(actor->state, 0, actor->type->state_size);
    return state_init(shard, actor, tyd_bytes_of(self->state, self->state_size), self->layout) ==
           TYD_OK;
}

void actor_end(struct shard *shard, struct actor *actor) {
    let_go(shard, actor);
    const struct actor_extras *extras = actor_extras(shard, actor);
    bool may_restart = !(actor->flags & ACTOR_STOPPING) && extras->restart_state &&
                       !extras->has_heir && !extras->is_moving;
    if (may_restart && renew_state(shard, actor) && restart_schedule(shard, actor)) return;

    if (actor->type->def.route == TYD_SERVICE) switching_note_service(shard, actor);
    counter_subtract(&shard->metrics.actors, 1);
    struct catalog *held = actor_is_outdated(shard, actor) ? actor->type->catalog : NULL;
    if (actor->type->def.is_persistent || type_roams(shard->shared, actor->type)) {
        if (extras->restart_state && !extras->is_moving) actor->flags |= ACTOR_STOPPING;
        watches_answer(shard, actor);
        end_for_now(shard, actor);
    } else {
        if (extras) heirs_bequeath(shard, actor);
        actor->flags |= ACTOR_STOPPING;
        if (extras && extras->name.text[0])
            names_give_up(&shard->shared->names, &extras->name, actor->id);
        actor_return_mail(shard, actor);
        if (extras) watches_answer(shard, actor);
        actor_vacate(shard, actor, actor->id, actor->flags & ACTOR_ID_IS_LENT, TYD_STOPPED);
    }
    if (held) switching_note_departure(shard, held);
}

/* Starts and stops actors. */
#include "actor/life.h"

#include <inttypes.h>

#include "actor/delivery.h"
#include "actor/mailbox.h"
#include "actor/requests.h"
#include "actor/timers.h"

tyd_status life_start(tyd_ctx *ctx, struct envelope *envelope) {
    struct shard *shard = ctx->shard;
    struct actor *actor = ctx->actor;
    ctx->module = actor->type->module;
    tyd_status status = actor->type->def.on_start(ctx, actor->state);
    if (status == TYD_OK) {
        actor->flags |= ACTOR_STARTED;
        envelope_free(shard, envelope);
        return TYD_OK;
    }
    counter_add(&shard->metrics.handler_errors, 1);
    shard_warn(shard, ctx->module, "%s %" PRIu64 " failed to start, with status %d: %s",
               actor->type->def.name, actor->id, status, tyd_status_text(status));
    life_stop(shard, actor);
    if (envelope->from) {
        return_to_sender(shard, envelope, status);
    } else {
        envelope_free(shard, envelope);
    }
    return status;
}

void life_stop(struct shard *shard, struct actor *actor) {
    actor->flags |= ACTOR_STOPPING;
    actor_schedule(shard, actor);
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
    if (slot->state) heap_give(&shard->heap, slot->state, slot->type->def.state_size);
    if (slot->extras) registry_remove(&shard->extras, actor_extras(shard, slot), slot->extras);
    struct envelope_list early = slot->mailbox;
    roster_release(&shard->roster, slot, id, was_lent);

    for (struct envelope *envelope; (envelope = envelopes_take(&early));) {
        shard->parked_posts -= envelope->kind == KIND_POST;
        return_to_sender(shard, envelope, reason);
    }
}

void life_end(tyd_ctx *ctx) {
    struct shard *shard = ctx->shard;
    struct actor *actor = ctx->actor;
    if (actor->flags & ACTOR_STARTED && actor->type->def.on_stop) {
        ctx->module = actor->type->module;
        actor->type->def.on_stop(ctx, actor->state);
    }

    actor_timers_end_all(shard, actor);
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (extras && extras->name.text[0]) names_remove(&shard->commons->names, &extras->name);
    requests_end_kept(shard, actor);
    while (actor->mailbox.first) {
        struct envelope *envelope = mailbox_take(shard, actor);
        if (envelope->kind == KIND_START) {
            envelope_free(shard, envelope); /* it was stopped on purpose, which is no failure */
        } else {
            return_to_sender(shard, envelope, TYD_STOPPED);
        }
    }
    counter_subtract(&shard->metrics.actors, 1);
    life_vacate(shard, actor, actor->id, actor->flags & ACTOR_ID_IS_LENT, TYD_STOPPED);
}

void life_stop_all(struct shard *shard, bool services) {
    shard->refuses_spawns = true;
    for (uint32_t index = 1, end = roster_end(&shard->roster); index < end; index++) {
        struct actor *slot = roster_at(&shard->roster, index);
        if (actor_is_live(slot) && (slot->type->def.route == TYD_SERVICE) == services) {
            life_stop(shard, slot);
        }
    }
}

tyd_status tyd_stop(tyd_ctx *ctx, tyd_actor actor) {
    if (ctx->actor && actor.bits == ctx->self) {
        life_stop(ctx->shard, ctx->actor);
        return TYD_OK;
    }
    return dispatch_or_refuse(ctx->shard, envelope_new(ctx->shard, KIND_STOP, actor.bits));
}

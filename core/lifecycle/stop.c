/* Asks actors to stop. */
#include "lifecycle/stop.h"

#include "lifecycle/restart.h"
#include "request/waits.h"
#include "scheduler/delivery.h"
#include "scheduler/fiber_pool.h"
#include "scheduler/output.h"
#include "timer/state.h"

static void begin_to_end(struct shard *shard, struct actor *actor, uint8_t flag) {
    actor->flags |= flag;
    actor_schedule(shard, actor);
    if (!(actor->flags & ACTOR_HELD)) return;
    struct fiber *fiber = waiting_fiber(shard, actor);
    if (fiber) {
        if (!fiber->runs_stop_hooks) wait_cancel(shard, fiber);
    } else if (fiber_leave_queue(shard, actor)) {
        actor_release(shard, actor);
    } else if (!actor_extras(shard, actor)->is_paused) {
        restart_wake(shard, actor);
    }
}

void actor_stop(struct shard *shard, struct actor *actor) {
    begin_to_end(shard, actor, actor_comes_back(shard, actor) ? ACTOR_FAILING : ACTOR_STOPPING);
}

bool actor_has_open_requests(const struct shard *shard, const struct actor *actor) {
    for (uint32_t index = actor->first_timer; index; index = timer_at(shard, index)->next) {
        uint8_t role = timer_at(shard, index)->base.role;
        if (role == ROLE_DEADLINE || role == ROLE_JOB_DEADLINE) return true;
    }
    return !list_is_empty(&actor_extras(shard, actor)->deferred);
}

void actor_take_retirement(struct shard *shard, struct actor *actor, const struct envelope *order) {
    if (shard_now(shard) < (tyd_time)order->token && actor_has_open_requests(shard, actor)) {
        actor_extras(shard, actor)->is_moving = false;
        return;
    }
    counter_add(&shard->metrics.actors_moved, actor_is_moving(shard, actor));
    actor_stop(shard, actor);
}

void actor_retire(struct shard *shard, struct actor *actor, tyd_time patient_until) {
    struct envelope *order = envelope_new(shard, KIND_RETIRE, actor->id);
    if (order) order->token = (uint64_t)patient_until;
    if (!order) {
        actor_stop(shard, actor);
    } else if (actor->flags & ACTOR_HAS_PARKED) {
        mailbox_park(shard, actor, order);
    } else {
        mailbox_put(shard, actor, order);
    }
}

void actor_rest(struct shard *shard, struct actor *actor) {
    begin_to_end(shard, actor, ACTOR_FAILING);
}

tyd_status stop_receive(struct shard *shard, struct actor *actor, struct envelope *order) {
    if (actor->flags & ACTOR_STOPPING) return TYD_NOT_FOUND;
    actor_stop(shard, actor);
    envelope_free(shard, order);
    return TYD_OK;
}

tyd_status tyd_stop(tyd_ctx *ctx, tyd_actor actor) {
    if (ctx->actor && actor.bits == ctx->self) {
        /* One that will not start would otherwise start again for its mail, for ever. */
        if (ctx->start) ctx->actor->flags |= ACTOR_STOPPING;
        actor_stop(ctx->shard, ctx->actor);
        return TYD_OK;
    }
    return output_send(ctx, envelope_new(ctx->shard, KIND_STOP, actor.bits));
}

/* Opens, suspends and ends fibers' waits. */
#include "request/waits.h"

#include <inttypes.h>

#include "base/clock.h"
#include "job/jobs.h"
#include "scheduler/context.h"
#include "scheduler/delivery.h"
#include "scheduler/exceptions.h"
#include "scheduler/holdings.h"
#include "timer/actor_timers.h"

enum { WAITS_BETWEEN_PURGES = 256 };

/* The core's own entry may be of a later build than the running code. */
static NOINLINE bool was_built_to_await(const tyd_ctx *ctx) {
    const struct catalog *own = context_catalog(ctx);
    size_t index = (size_t)(ctx->handler - ctx->shard->handlers);
    return index < own->handler_count && !own->handlers[index].is_retired &&
           own->handlers[index].awaits;
}

static NOINLINE tyd_status refuse_to_wait(tyd_ctx *ctx) {
    if (ctx->handler->awaits) return TYD_NO_MEMORY; /* for a stack */
    char text[ACTIVITY_TEXT_SIZE];
    activity_describe((activity_entry){ctx->self, ctx->handler}, text);
    shard_warn(ctx->shard, NULL, "%s: %s", text, tyd_status_text(TYD_CANNOT_AWAIT));
    return TYD_CANNOT_AWAIT;
}

static NOINLINE tyd_status refuse_to_hold_more(tyd_ctx *ctx) {
    char text[ACTIVITY_TEXT_SIZE];
    activity_describe((activity_entry){ctx->self, ctx->handler}, text);
    shard_warn(ctx->shard, NULL,
               "%s: it can't wait again, as it holds %d MiB of replies or %d versions of shared "
               "data; let go of them with tyd_release or tyd_release_all",
               text, HELD_BYTES_MAX >> 20, HELD_VERSIONS_MAX);
    return TYD_LIMIT;
}

/* Whether shutdown has no time for a wait that it would otherwise have to sit through. */
static bool is_past_horizon(const struct shard *shard, const struct fiber *fiber, wait_kind kind) {
    tyd_time horizon = shard->requests->horizon;
    if (LIKELY(horizon == TYD_FOREVER)) return false;
    return kind == WAIT_FOR_ALL ||
           (kind == WAIT_FOR_TIME && !fiber->runs_stop_hooks && fiber->wait.deadline > horizon);
}

static bool is_stale_timer(const struct shard *shard, const struct actor *actor,
                           const struct envelope *envelope) {
    bool is_timed = envelope->kind == KIND_TIMER || envelope->kind == KIND_REPLY;
    return is_timed && actor_timer_handler(shard, envelope) == NO_HANDLER;
}

tyd_status wait_check(tyd_ctx *ctx) {
    bool may_wait = LIKELY(ctx->fiber) && (LIKELY(ctx->handler->awaits) || was_built_to_await(ctx));
    return may_wait ? TYD_OK : refuse_to_wait(ctx);
}

tyd_status wait_begin(tyd_ctx *ctx, wait_kind kind, tyd_duration timeout) {
    struct shard *shard = ctx->shard;
    struct fiber *fiber = ctx->fiber;
    TYD_TRY(wait_check(ctx));
    if (UNLIKELY(timeout < 0)) return TYD_INVALID;
    if (UNLIKELY(holdings_are_full(&fiber->holdings)) && kind != WAIT_FOR_SAVE)
        return refuse_to_hold_more(ctx);
    /* A long handler could fill its own mailbox with timers that it has cancelled. */
    if (UNLIKELY(++fiber->wait_count % WAITS_BETWEEN_PURGES == 0))
        envelopes_free(shard, mailbox_take_stale(shard, ctx->actor, is_stale_timer));

    if (timeout == 0) timeout = shard_limits(shard)->request_timeout;
    fiber->wait.deadline = time_after(shard_now(shard), timeout);
    fiber->wait.outcome = kind == WAIT_FOR_TIME ? TYD_OK : TYD_TIMEOUT;
    bool must_unwind = ctx->actor->flags & ACTOR_ENDING && !fiber->runs_stop_hooks &&
                       kind != WAIT_FOR_SAVE && kind != WAIT_FOR_MEMBER;
    if (UNLIKELY(must_unwind || is_past_horizon(shard, fiber, kind))) {
        fiber->was_cancelled = true;
        return TYD_CANCELLED;
    }
    fiber->wait.kind = kind;
    fiber->wait.reply = TYD_NO_BODY;
    fiber->wait.token = ++shard->requests->last_token;
    return TYD_OK;
}

static NOINLINE void disarm(struct shard *shard, struct fiber *fiber) {
    tyd_timer alarm = fiber->wait.alarm;
    actor_timer_end(shard, actor_timer_find(shard, alarm), handle_index(alarm.bits));
    fiber->wait.alarm.bits = 0;
}

/* With `wants_answer`, the wait ends with TYD_CANCELLED if what it sent has not been handled. */
static NOINLINE void withdraw(struct shard *shard, const struct fiber *fiber, bool wants_answer) {
    struct envelope *order = envelope_new(shard, KIND_WITHDRAW, fiber->wait.target);
    if (!order) return;
    order->from = fiber->ctx.self;
    order->token = fiber->wait.token;
    order->opcode = (uint16_t)fiber->wait.sent;
    order->status = wants_answer ? TYD_CANCELLED : TYD_OK;
    dispatch(shard, order);
}

void wait_end(struct shard *shard, struct fiber *fiber, tyd_status outcome) {
    CHECK(fiber->wait.kind != WAIT_NONE);
    shard->requests->drainers -= fiber->wait.kind == WAIT_FOR_ALL;
    fiber->wait.kind = WAIT_NONE;
    fiber->wait.outcome = outcome;
    list_remove(&fiber->link);
    if (fiber->wait.alarm.bits) disarm(shard, fiber);
    /* What it sent may be parked, and nothing else would bound how many of those there are. */
    if (UNLIKELY(fiber->wait.target)) withdraw(shard, fiber, false);
    if (UNLIKELY(fiber->wait.job)) job_abandon(shard, fiber->wait.job);
    fiber->wait.target = 0;
    fiber->wait.is_blocked = false;
    fiber->wait.job = NULL;
    if (fiber->ctx.actor->flags & ACTOR_HELD) actor_release(shard, fiber->ctx.actor);
}

/* An actor that is stopping can't wait for ever on what others have begun. */
static void shorten(struct shard *shard, struct fiber *fiber) {
    const tyd_limits *limits = shard_limits(shard);
    tyd_duration grace = limits->request_timeout;
    if (shard->requests->horizon != TYD_FOREVER) grace = MIN(grace, limits->shutdown_timeout / 10);
    fiber->wait.deadline = MIN(fiber->wait.deadline, time_after(shard_now(shard), grace));
    if (fiber->wait.alarm.bits) disarm(shard, fiber);
    list_remove(&fiber->link);
    list_append(&shard->requests->unarmed, &fiber->link);
}

void wait_cancel(struct shard *shard, struct fiber *fiber) {
    fiber->was_cancelled = true;
    tyd_job *job = fiber->wait.job;
    if (fiber->wait.kind == WAIT_FOR_SAVE || (job && job->work->is_write)) return;
    if (fiber->wait.kind == WAIT_FOR_MEMBER) {
        shorten(shard, fiber);
    } else if (fiber->wait.kind == WAIT_FOR_ACTOR && fiber->wait.sent != KIND_DRAIN) {
        shorten(shard, fiber);
        withdraw(shard, fiber, true);
    } else if (job && job->work->pool == POOL_WORKERS && !job_claim(job)) {
        shorten(shard, fiber);
        atomic_store(&job->is_wanted, false);
    } else {
        wait_end(shard, fiber, TYD_CANCELLED);
    }
}

tyd_status wait_for_outcome(struct fiber *fiber) {
    tyd_ctx *ctx = &fiber->ctx;
    if (fiber->wait.kind != WAIT_NONE) {
        list_append(&ctx->shard->requests->unarmed, &fiber->link);
        actor_hold(ctx->actor);
        if (exceptions_may_be_caught(ctx->shard)) {
            exceptions_transfer(context_catalog(ctx), &fiber->coroutine.own,
                                &fiber->coroutine.caller);
        } else {
            coroutine_yield(&fiber->coroutine);
        }
        context_enter(ctx, ctx->handler);
    }
    return fiber->wait.outcome;
}

/* Work that is under way goes before new work, as often as a turn has messages. */
static NOINLINE void hurry_within_turn(struct shard *shard, struct fiber *fiber) {
    if (!(fiber->ctx.actor->flags & ACTOR_HELD)) return;
    fiber->hurries = (fiber->hurries + 1) % (uint32_t)shard_limits(shard)->turn;
    if (fiber->hurries > 0) actor_hurry(shard, fiber->ctx.actor);
}

tyd_status waits_receive_return(struct shard *shard, struct actor *actor, struct envelope *answer) {
    struct fiber *fiber = waiting_fiber(shard, actor);
    if (!fiber || fiber->wait.token != answer->token) return TYD_TIMEOUT;
    fiber->wait.target = 0;
    fiber->wait.job = NULL;
    if (UNLIKELY(fiber->wait.kind == WAIT_FOR_MEMBER || fiber->wait.kind == WAIT_FOR_SAVE))
        hurry_within_turn(shard, fiber);
    wait_end(shard, fiber, answer->status);
    if (answer->size == 0) {
        envelope_free(shard, answer);
    } else {
        holdings_keep_reply(&fiber->holdings, answer);
        fiber->wait.reply = envelope_body(answer);
    }
    return TYD_OK;
}

void waits_arm(struct shard *shard) {
    for (struct fiber *fiber;
         (fiber = LIST_FIRST(&shard->requests->unarmed, struct fiber, link));) {
        list_remove(&fiber->link);
        if (fiber->wait.deadline == TYD_FOREVER) continue;
        if (!actor_timer_start_internal(shard, fiber->ctx.actor, ROLE_ALARM,
                                        fiber->wait.deadline - shard_now(shard),
                                        &fiber->wait.alarm))
            wait_end(shard, fiber, TYD_NO_MEMORY);
    }
}

void wait_expire(struct shard *shard, struct fiber *fiber) {
    if (fiber->wait.job && !job_may_time_out(fiber->wait.job)) {
        disarm(shard, fiber);
        return;
    }
    counter_add(&shard->metrics.request_timeouts, fiber->wait.outcome == TYD_TIMEOUT);
    wait_end(shard, fiber, fiber->wait.outcome);
}

void waits_set_horizon(struct shard *shard, tyd_time horizon) {
    shard->requests->horizon = MIN(horizon, TYD_FOREVER - 1);
    atomic_store(&shard->shared->is_shutting_down, true);
    for (struct fiber *fiber = shard->fibers.last_made; fiber; fiber = fiber->next_made) {
        if (is_past_horizon(shard, fiber, fiber->wait.kind)) wait_cancel(shard, fiber);
    }
}

bool tyd_is_shutting_down(const tyd_ctx *ctx) {
    return ctx->shard->requests->horizon != TYD_FOREVER ||
           (ctx->actor && actor_is_moving(ctx->shard, ctx->actor));
}

/* Gives ready actors their turns. */
#include "turn/run.h"

#include "common/prefetch.h"
#include "message/core_rings.h"
#include "persist/pause.h"
#include "persist/records.h"
#include "reload/actor_switch.h"
#include "reload/switching.h"
#include "scheduler/delivery.h"
#include "scheduler/exceptions.h"
#include "scheduler/fiber_pool.h"
#include "scheduler/handler_call.h"
#include "timer/actor_timers.h"
#include "turn/handling.h"
#include "turn/start_and_end.h"

/* Strides are odd, so that the samples don't all fall on one of two handlers that take turns. */
enum { MESSAGES_PER_STEP = 4096, CLOCK_STRIDE_MAX = ACTIVITY_RECORDS - 1 };
enum { STATE_PREFETCHED = 128 };
#define TIME_PER_STEP TYD_US(250)
#define TIME_PER_STRIDE TYD_US(8)

/* Reads the clock, as seldom as the handlers' speed allows, and lets other cores see what has been
 * sent so far. Returns the messages until next time, or 0 if the step is over. */
static NOINLINE uint32_t checkpoint(struct shard *shard, tyd_time began, uint32_t *handled,
                                    uint32_t stride_left) {
    core_rings_flush(&shard->rings);
    if (scratch_is_used(&shard->scratch)) scratch_empty(&shard->scratch);
    tyd_duration time = profile_mark(shard);
    *handled += shard->turns->clock_stride - stride_left;
    if (time > TIME_PER_STRIDE) {
        shard->turns->clock_stride = shard->turns->clock_stride / (time > SLOW_STRIDE ? 8 : 2) | 1;
    } else if (time < TIME_PER_STRIDE / 2) {
        shard->turns->clock_stride =
            MIN(2 * shard->turns->clock_stride + 1, (uint32_t)CLOCK_STRIDE_MAX);
    }
    bool is_over = *handled >= MESSAGES_PER_STEP || shard_now(shard) - began >= TIME_PER_STEP;
    return is_over ? 0 : shard->turns->clock_stride;
}

/* Its hooks may have taken any time. */
static uint32_t stride_after_switch(struct shard *shard, tyd_time began, uint32_t stride) {
    profile_mark(shard);
    return shard_now(shard) - began >= TIME_PER_STEP ? 0 : stride;
}

/* In a long queue an actor is out of the cache by its turn. Call this during the one before. */
static ALWAYS_INLINE void prefetch_turn(const struct shard *shard, const struct actor *actor) {
    __builtin_prefetch(actor->next);
    prefetch((uintptr_t)actor->state, MIN(actor->type->state_size, STATE_PREFETCHED));
    const struct envelope *first = actor->mailbox.first;
    if (first && first->kind == KIND_TIMER) {
        tyd_bytes wanted = actor_timer_hint(actor_timer_find(shard, (tyd_timer){first->token}));
        prefetch((uintptr_t)wanted.data, wanted.size);
    }
}

/* These do one thing for the actor in `ctx`, and return whether its turn can go on. */

/* Inline, the switch would take registers from the loop over plain messages. */
static NOINLINE bool run_fiber(tyd_ctx *ctx) {
    struct shard *shard = ctx->shard;
    struct fiber *fiber = shard->fibers.running = actor_extras(shard, ctx->actor)->fiber;
    if (exceptions_may_be_caught(shard)) {
        exceptions_transfer(shard->catalog, &fiber->coroutine.caller, &fiber->coroutine.own);
    } else {
        coroutine_resume(&fiber->coroutine);
    }
    shard->fibers.running = NULL;
    ctx->handler = fiber->ctx.handler;
    if (!fiber->is_finished) return false;
    bool has_had_its_turn = fiber->hurries > 0;
    fiber_return(shard, ctx->actor);
    if (UNLIKELY(actor_is_outdated(shard, ctx->actor))) actor_switch(shard, ctx->actor);
    struct record *record = actor_extras(shard, ctx->actor)->record;
    if (record && pause_if_due(shard, record)) return false;
    if (LIKELY(!has_had_its_turn) || !ctx->actor->mailbox.first) return true;
    ready_append(shard, ctx->actor);
    return false;
}

static ALWAYS_INLINE bool take_next(tyd_ctx *ctx) {
    struct actor *actor = ctx->actor;
    struct envelope *next = actor->mailbox.first;
    if (actor->type->may_await && handling_awaits(ctx, next)) {
        fiber_borrow(ctx->shard, actor,
                     next->kind == KIND_CALL || next->kind == KIND_INNER_CALL ? envelope_tier(next)
                                                                              : 0);
        /* At once, or the end of a step could put it behind those that were spawned after it. */
        if (actor->flags & ACTOR_HAS_FIBER && next->kind == KIND_START &&
            !actor->type->def.is_persistent)
            return run_fiber(ctx);
        if (actor->flags & (ACTOR_HAS_FIBER | ACTOR_HELD)) return !(actor->flags & ACTOR_HELD);
    }
    handle(ctx, delivery_take(ctx->shard, actor));
    return true;
}

static NOINLINE bool take_next_unless_paused(tyd_ctx *ctx, struct record *record) {
    struct shard *shard = ctx->shard;
    if (pause_if_due(shard, record)) return false;
    return take_next(ctx) && (ctx->actor->flags & ACTOR_HAS_FIBER || !pause_if_due(shard, record));
}

static NOINLINE bool end_actor(tyd_ctx *ctx) {
    struct actor *actor = ctx->actor;
    struct record *record = record_of(ctx);
    if (record && is_member(ctx->shard, record)) return take_next_unless_paused(ctx, record);
    if (actor->parts_started > 0 && actor->type->hook_awaits[HOOK_STOP]) {
        /* The hook may wait for one of those who wait for this actor. */
        if (actor->flags & ACTOR_STOPPING) actor_return_mail(ctx->shard, actor);
        fiber_borrow(ctx->shard, actor, STOP_HOOK_TIER);
        if (actor->flags & (ACTOR_HAS_FIBER | ACTOR_HELD)) return !(actor->flags & ACTOR_HELD);
    }
    actor_run_stop_hooks(ctx);
    if (!record || record_finish(ctx->shard, record)) actor_end(ctx->shard, actor);
    return false;
}

static NOINLINE bool take_message(tyd_ctx *ctx) {
    if (ctx->shard->first_ready) prefetch_turn(ctx->shard, ctx->shard->first_ready);
    if (ctx->actor->type->def.is_persistent) return take_next_unless_paused(ctx, record_of(ctx));
    return take_next(ctx);
}

/* A small one-way message to a quick handler that does not wait is spelled out, since most are
 * that. False for any other. `msg` is the step's own, and only these fields of it ever change. */
static ALWAYS_INLINE bool take_if_plain(struct shard *shard, struct actor *actor, tyd_msg *msg) {
    struct envelope *envelope = actor->mailbox.first;
    if (UNLIKELY(actor->flags & ACTOR_HAS_PARKED) || UNLIKELY(envelope->kind > KIND_LAST_PLAIN) ||
        UNLIKELY(envelope->size > INLINE_BODY_MAX))
        return false;
    struct handler *handler = &shard->handlers[envelope->handler];
    if (UNLIKELY(handler->awaits) || UNLIKELY(handler->is_persistent) || UNLIKELY(handler->is_slow))
        return false;

    actor->mailbox.first = envelope->next;
    actor->depth--;
    counter_subtract(&shard->metrics.mailbox_depth, 1);
    msg->body = (tyd_bytes){envelope->body.inside, envelope->size};
    msg->sender.bits = envelope->from;
    handler_call_untimed(shard, &shard->ctx, actor, handler, msg);
    pool_give(&shard->envelopes, envelope);
    return true;
}

static NOINLINE void note_peak(struct shard *shard, const struct actor *actor) {
    counter *peak = &shard->metrics.mailbox_peak;
    counter_set(peak, MAX(counter_get(peak), mailbox_load(shard, actor)));
}

static ALWAYS_INLINE void enter(tyd_ctx *ctx, struct actor *actor) {
    ctx->actor = actor;
    ctx->self = actor->id;
}

/* It is compiled twice, so that only a core with outdated actors pays to look for them. */
static ALWAYS_INLINE void run_ready(struct shard *shard, const bool is_switching) {
    profile_begin_handlers(shard);
    const uint32_t turn = (uint32_t)shard_limits(shard)->turn;
    const tyd_time began = shard_now(shard);
    uint32_t handled = 0;
    if (!shard->is_behind)
        shard->turns->clock_stride = 1; /* nothing is known of the work to come */
    uint32_t stride = shard->turns->clock_stride;
    tyd_msg plain = {0};
    activity_set_running(&shard->activity, true);

    for (struct actor *actor; stride > 0 && (actor = shard->first_ready);) {
        shard->first_ready = actor->next;
        enter(&shard->ctx, actor);
        if (UNLIKELY(actor->depth > counter_get(&shard->metrics.mailbox_peak)))
            note_peak(shard, actor);

        for (uint32_t left = turn;;) {
            bool goes_on;
            if (is_switching && UNLIKELY(actor_is_outdated(shard, actor))) {
                actor_switch(shard, actor);
                if (stride > 0) stride = stride_after_switch(shard, began, stride);
            }
            if (UNLIKELY(actor->flags & (ACTOR_HAS_FIBER | ACTOR_ENDING))) {
                if (stride == 0) {
                    ready_append(shard, actor);
                    break;
                }
                goes_on = actor->flags & ACTOR_HAS_FIBER ? run_fiber(&shard->ctx)
                                                         : end_actor(&shard->ctx);
            } else if (!actor->mailbox.first) {
                actor_clear_flags(actor, ACTOR_SCHEDULED);
                break;
            } else if (UNLIKELY(left == 0) || UNLIKELY(stride == 0)) {
                counter_add(&shard->metrics.turns_cut, left == 0);
                ready_append(shard, actor);
                break;
            } else {
                left--;
                if (LIKELY(take_if_plain(shard, actor, &plain))) {
                    if (UNLIKELY(--stride == 0))
                        stride = checkpoint(shard, began, &handled, stride);
                    continue;
                }
                goes_on = take_message(&shard->ctx);
            }
            if (UNLIKELY(--stride == 0) || UNLIKELY(shard->ctx.handler->is_slow))
                stride = checkpoint(shard, began, &handled, stride);
            if (UNLIKELY(!goes_on)) break;
        }
    }
    activity_set_running(&shard->activity, false);
    profile_end_handlers(shard);
    shard->is_behind = shard->first_ready != NULL;
}

static NOINLINE void run_while_switching(struct shard *shard) {
    run_ready(shard, true);
}

NOINLINE void turns_run(struct shard *shard) {
    if (!shard->first_ready || UNLIKELY(shard->is_suspended)) return;
    if (UNLIKELY(shard_is_switching(shard))) {
        run_while_switching(shard);
    } else {
        run_ready(shard, false);
    }
}

void turn_start_early(struct shard *shard, struct actor *actor) {
    if (actor->parts_started > 0 || actor->flags & ACTOR_STOPPING) return;
    if (actor->type->hook_awaits[HOOK_START]) return;
    enter(&shard->ctx, actor);
    actor_start(&shard->ctx, delivery_take(shard, actor));
}

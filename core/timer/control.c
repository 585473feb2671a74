/* Changes an actor's timers, one at a time or by group. */
#include "scheduler/context.h"
#include "timer/actor_timers.h"
#include "timer/calendar_timers.h"

/* The running actor's timer with this id, or NULL. */
static struct actor_timer *find_own(const tyd_ctx *ctx, tyd_timer id) {
    struct actor_timer *own = actor_timer_find(ctx->shard, id);
    return own && own->owner == id_index(ctx->self) && !timer_is_internal(own) ? own : NULL;
}

static void cancel_one(void *shard, struct timer *item, uint32_t index) {
    actor_timer_cancel(shard, (struct actor_timer *)item, index);
}

static void pause_one(void *shard, struct timer *item, uint32_t index) {
    timers_pause(&((struct shard *)shard)->timers->all, item);
}

static void resume_one(void *shard, struct timer *item, uint32_t index) {
    if (item->state != TIMER_PAUSED) return;
    timers_resume(&((struct shard *)shard)->timers->all, item, index);
    struct calendar_timer *calendar_timer = calendar_timer_of((struct actor_timer *)item);
    if (calendar_timer) calendar_timer_arm(shard, calendar_timer);
}

static tyd_status apply(tyd_ctx *ctx, tyd_timer id, timer_visitor *visit) {
    struct actor_timer *own = find_own(ctx, id);
    if (!own) return TYD_NOT_FOUND;
    visit(ctx->shard, &own->base, handle_index(id.bits));
    return TYD_OK;
}

static size_t apply_to_group(tyd_ctx *ctx, uint64_t group, timer_visitor *visit) {
    struct shard *shard = ctx->shard;
    return timers_visit_group(&shard->timers->all, context_scope(ctx), group, visit, shard);
}

tyd_status tyd_timer_cancel(tyd_ctx *ctx, tyd_timer id) {
    return apply(ctx, id, cancel_one);
}

tyd_status tyd_timer_pause(tyd_ctx *ctx, tyd_timer id) {
    return apply(ctx, id, pause_one);
}

tyd_status tyd_timer_resume(tyd_ctx *ctx, tyd_timer id) {
    return apply(ctx, id, resume_one);
}

size_t tyd_timer_cancel_group(tyd_ctx *ctx, uint64_t group) {
    return apply_to_group(ctx, group, cancel_one);
}

size_t tyd_timer_pause_group(tyd_ctx *ctx, uint64_t group) {
    return apply_to_group(ctx, group, pause_one);
}

size_t tyd_timer_resume_group(tyd_ctx *ctx, uint64_t group) {
    return apply_to_group(ctx, group, resume_one);
}

tyd_status tyd_timer_rearm(tyd_ctx *ctx, tyd_timer id, tyd_duration after) {
    struct actor_timer *own = find_own(ctx, id);
    if (!own) return TYD_NOT_FOUND;
    if (calendar_timer_of(own)) return TYD_INVALID;
    actor_timer_drop_job(ctx->shard, own);
    timers_rearm(&ctx->shard->timers->all, &own->base, handle_index(id.bits), after);
    return TYD_OK;
}

tyd_status tyd_timer_remaining(tyd_ctx *ctx, tyd_timer id, tyd_duration *remaining) {
    if (!remaining) return TYD_INVALID;
    *remaining = 0;
    const struct actor_timer *own = find_own(ctx, id);
    if (!own) return TYD_NOT_FOUND;
    *remaining = calendar_timer_of(own)
                     ? calendar_timer_remaining(ctx->shard, calendar_timer_of(own))
                     : timers_remaining(&ctx->shard->timers->all, &own->base);
    return TYD_OK;
}

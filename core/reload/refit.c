/* Stops and starts single parts of an actor. */
#include "reload/refit.h"

#include "lifecycle/restart.h"
#include "lifecycle/state_upgrade.h"
#include "lifecycle/stop.h"
#include "persist/parts.h"
#include "persist/transaction.h"
#include "scheduler/context.h"
#include "scheduler/fiber.h"
#include "scheduler/handler_call.h"

static bool has_gone(const struct shard *shard, const struct actor *actor, size_t index) {
    return !part_is_in_both(actor->type, shard->catalog->types[actor->type->index], index);
}

static bool is_to_stop(const struct shard *shard, const struct actor *actor, size_t index) {
    return actor->type->parts[index].def.on_stop && part_is_running(shard, actor, index) &&
           has_gone(shard, actor, index);
}

static bool is_to_start(const struct shard *shard, const struct actor *actor, size_t index) {
    return part_is_idle(shard, actor, index) && !has_gone(shard, actor, index);
}

static void stop_part(tyd_ctx *ctx, size_t index) {
    const struct actor_part *part = &ctx->actor->type->parts[index];
    struct record *record = record_of(ctx);
    if (record) transaction_begin(ctx, record, CANNOT_RERUN);
    part->def.on_stop(ctx, context_enter_hook(ctx, part, HOOK_STOP));
    late_part_of(ctx->shard, ctx->actor, index)->is_idle = true;
    tyd_status status = record ? transaction_end(ctx, ctx->actor->failure) : TYD_OK;
    if (status != TYD_OK)
        shard_warn(ctx->shard, part->module, "what the on_stop of %s \"%s\" has done is undone: %s",
                   RECORD_NAME(ctx->shard, record), tyd_status_text(status));
}

/* A start that fails leaves nothing saved, so the next one is as the first. */
static void start_part(tyd_ctx *ctx, size_t index) {
    struct actor *actor = ctx->actor;
    const struct actor_part *part = &actor->type->parts[index];
    struct record *record = record_of(ctx);
    if (record) transaction_begin(ctx, record, CANNOT_RERUN);
    context_enter(ctx, &ctx->shard->handlers[part->hooks + HOOK_START]);
    tyd_status status = record ? parts_take_in(ctx, record, index) : TYD_OK;
    ctx->starts_part = true;
    if (status == TYD_OK && part->def.on_start)
        status = part->def.on_start(ctx, context_enter_hook(ctx, part, HOOK_START));
    ctx->starts_part = false;
    late_part_of(ctx->shard, actor, index)->is_idle = status != TYD_OK;
    if (record) {
        status = transaction_end(ctx, status == TYD_OK ? actor->failure : status);
        record->messages[index].is_new = false;
        if (status != TYD_OK) parts_leave_out(record, index);
    }
    if (status == TYD_OK) return;
    if (is_unwinding(ctx, status)) {
        actor_stop(ctx->shard, actor);
        return;
    }
    handler_count_error(ctx);
    restart_fail(ctx->shard, actor, status);
}

void refit_run(tyd_ctx *ctx) {
    struct actor *actor = ctx->actor;
    for (size_t i = actor->type->part_count; i-- > 1 && !(actor->flags & ACTOR_ENDING);) {
        if (is_to_stop(ctx->shard, actor, i) && late_part_of(ctx->shard, actor, i))
            stop_part(ctx, i);
    }
    for (size_t i = 1; i < actor->parts_started && !(actor->flags & ACTOR_ENDING); i++) {
        if (is_to_start(ctx->shard, actor, i)) start_part(ctx, i);
    }
}

static void run_now(struct shard *shard, struct actor *actor) {
    bool was_running = atomic_load_explicit(&shard->activity.is_running, memory_order_relaxed);
    activity_set_running(&shard->activity, true);
    refit_run(&(tyd_ctx){.shard = shard, .actor = actor, .self = actor->id});
    activity_set_running(&shard->activity, was_running);
    if (actor->flags & ACTOR_ENDING) actor_schedule(shard, actor);
}

static void run_next(struct shard *shard, struct actor *actor) {
    if (actor->mailbox.first && actor->mailbox.first->kind == KIND_REFIT) return;
    struct envelope *order = envelope_new(shard, KIND_REFIT, actor->id);
    if (order) {
        mailbox_put_first(shard, actor, order);
    } else {
        state_upgrade_fail(shard, actor, TYD_NO_MEMORY);
    }
}

/* Returns whether it has run them. */
static bool run_when_able(struct shard *shard, struct actor *actor) {
    bool has_any = false, awaits = false;
    for (size_t i = 1; i < actor->parts_started; i++) {
        const tyd_actor_def *def = &actor->type->parts[i].def;
        bool stops = is_to_stop(shard, actor, i), starts = is_to_start(shard, actor, i);
        has_any |= stops || starts;
        awaits |= (stops && def->stop_awaits) || (starts && def->on_start && def->start_awaits);
    }
    if (has_any) (awaits ? run_next : run_now)(shard, actor);
    return !awaits;
}

bool refit_stop_parts(struct shard *shard, struct actor *actor) {
    if (late_parts_reach(shard, actor, actor->type->part_count)) return run_when_able(shard, actor);
    state_upgrade_fail(shard, actor, TYD_NO_MEMORY);
    return true;
}

void refit_start_parts(struct shard *shard, struct actor *actor) {
    if (actor_extras(shard, actor)->late_parts) run_when_able(shard, actor);
}

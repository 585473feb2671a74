/* Runs a due timer's handler, and uses the firing up, or puts it off after a failure. */
#include "persist/firing.h"

#include "persist/durable.h"
#include "persist/transaction.h"
#include "scheduler/handler_call.h"

/* 274 years of days. */
enum { MISSED_COUNTED_MAX = 100000 };

/* The time that follows this firing, and how many were passed over on the way. */
static tyd_status look_ahead(tyd_ctx *ctx, const durable_timer *timer, tyd_wall_time *next,
                             uint32_t *missed) {
    *next = TYD_FOREVER;
    if (!durable_repeats(timer)) return TYD_OK;
    tyd_wall_time now = MAX(tyd_wall_now(ctx), timer->due), passed = timer->due;
    TYD_TRY(durable_next_due(ctx, timer, now, next));
    if (timer->rule.every > 0) {
        *missed = (uint32_t)MIN((now - timer->due) / timer->rule.every, UINT32_MAX);
        return TYD_OK;
    }
    while (*missed < MISSED_COUNTED_MAX &&
           durable_next_due(ctx, timer, passed, &passed) == TYD_OK && passed <= now)
        ++*missed;
    return TYD_OK;
}

/* The timer is used up only after its handler, so a save in the middle of that still has it. If the
 * handler has started it again for another time, that stands. */
static tyd_status fire(tyd_ctx *ctx, struct record *record, const durable_timer *copy) {
    const struct actor_type *type = ctx->actor->type;
    const struct handler *handler = durable_handler(type, copy);
    if (!handler) return TYD_UNKNOWN_OPCODE;
    if (!handler_accepts(handler, copy->size)) return TYD_BAD_SIZE;
    tyd_msg msg = {.body = {copy->body, copy->size}};
    tyd_wall_time next;
    TYD_TRY(look_ahead(ctx, copy, &next, &msg.missed));
    TYD_TRY(handler_call(ctx, &ctx->shard->handlers[handler - type->catalog->handlers], &msg));

    durable_timer *timer = durable_find(record, copy->name.text);
    if (!timer || timer->due != copy->due) return TYD_OK;
    timer->due = next;
    timer->failures = 0;
    timer->retry_at = 0;
    durable_note_change(record);
    if (next == TYD_FOREVER) durable_drop(record, timer);
    return TYD_OK;
}

static void put_off(tyd_ctx *ctx, struct record *record, const char *name, tyd_status cause) {
    struct shard *shard = ctx->shard;
    durable_timer *timer = durable_find(record, name);
    if (!timer) return;
    transaction_begin(ctx, record, CANNOT_RERUN);
    tyd_duration delay = retry_delay(timer->failures += timer->failures < UINT32_MAX);
    timer->retry_at = tyd_wall_now(ctx) + delay;
    durable_note_change(record);
    counter_add(&shard->metrics.durable_timers_failed, 1);
    shard_warn(shard, ctx->actor->type->module,
               "the durable timer \"%s\" of %s \"%s\" has failed, and fires again in %d s: %s",
               name, RECORD_NAME(shard, record), (int)(delay / TYD_SEC(1)),
               cause == TYD_UNKNOWN_OPCODE ? "it has no handler" : tyd_status_text(cause));
    transaction_end(ctx, TYD_OK);
}

tyd_status durable_on_alarm(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    struct record *record = record_of(ctx);
    const durable_timer *first = durable_earliest(record);
    record->needs_arming = true;
    if (!first || durable_timer_next(first) > tyd_wall_now(ctx)) {
        durable_arm(ctx->shard, record);
        return TYD_OK;
    }
    durable_timer copy = *first;
    transaction_begin(ctx, record, HAS_HAD_NO_EFFECTS)->must_commit = true;
    tyd_status status = fire(ctx, record, &copy);
    status = transaction_end(ctx, status == TYD_OK ? ctx->actor->failure : status);
    counter_add(&ctx->shard->metrics.durable_timers_fired, status == TYD_OK);
    if (status != TYD_OK && status != STATUS_GIVE_WAY && !is_unwinding(ctx, status))
        put_off(ctx, record, copy.name.text, status);
    return TYD_OK;
}

/* Checks a calendar rule, and starts its timer. */
#include "common/spelling.h"
#include "timer/calendar_timers.h"
#include "timer/start.h"

static void report_unknown_zone(tyd_ctx *ctx, const char *name) {
    const tz_database *zones = ctx->shard->timers->zones;
    spelling guess = {.typed = name};
    for (size_t i = 0; i < zones->count; i++) spelling_consider(&guess, zones->entries[i].name);
    const char *hint = zones->count ? "" : "; the system has none, so install tzdata";
    shard_warn(ctx->shard, ctx->handler->module, "there is no time zone \"%s\"%s%s%s", name,
               SUGGESTION(guess, hint));
}

static tyd_status read_rule(tyd_ctx *ctx, const tyd_calendar_def *def, calendar_rule *rule) {
    tz_database *zones = ctx->shard->timers->zones;
    /* Only `on_prepare` and a simulation, which have no core to hold up, can find it unloaded. */
    if (def->time_zone && !zones->is_loaded && !tz_database_load(zones, tz_database_folder()))
        return TYD_NO_MEMORY;
    const time_zone *in = tz_database_find(zones, def->time_zone ? def->time_zone : "UTC");
    if (!in) {
        report_unknown_zone(ctx, def->time_zone);
        return TYD_NOT_FOUND;
    }
    const char *fault = calendar_rule_init(rule, def, in);
    if (fault)
        shard_warn(ctx->shard, ctx->handler->module, "a calendar rule is not valid: %s", fault);
    return fault ? TYD_INVALID : TYD_OK;
}

static tyd_status start(tyd_ctx *ctx, const tyd_calendar_def *def, struct calendar_timer *self,
                        tyd_timer *id) {
    struct shard *shard = ctx->shard;
    *self =
        (struct calendar_timer){.last_fired = INT64_MIN, .catches_up = def->missed == TYD_CATCH_UP};
    TYD_TRY(read_rule(ctx, def, &self->rule));
    tyd_timer_def timer = {.after = TYD_FOREVER,
                           .missed = def->missed,
                           .opcode = def->opcode,
                           .body = def->body,
                           .work = def->work,
                           .label = def->label,
                           .group = def->group};
    TYD_TRY(actor_timer_start(ctx, &timer, true, id));

    calendar_timers_follow_clock(shard);
    self->next =
        def->repeat == TYD_ONCE ? self->rule.at : calendar_next(&self->rule, calendar_now(shard));
    self->timer = handle_index(id->bits);
    timer_at(shard, self->timer)->planned.calendar_timer = self;
    list_append(&shard->timers->on_calendar, &self->link);
    calendar_timer_arm(shard, self);
    return TYD_OK;
}

tyd_status tyd_calendar_start(tyd_ctx *ctx, const tyd_calendar_def *def, tyd_timer *id) {
    tyd_timer unwanted;
    if (!id) id = &unwanted;
    id->bits = 0;
    if (!def) return TYD_INVALID;

    struct calendar_timer *self = heap_take(&ctx->shard->heap, sizeof *self);
    if (!self) return TYD_NO_MEMORY;
    tyd_status status = start(ctx, def, self, id);
    if (status != TYD_OK) heap_give(&ctx->shard->heap, self, sizeof *self);
    return status;
}

tyd_status tyd_calendar_next(tyd_ctx *ctx, const tyd_calendar_def *def, tyd_wall_time after,
                             tyd_wall_time *next) {
    if (!def || !next) return TYD_INVALID;
    calendar_rule rule;
    tyd_status status = read_rule(ctx, def, &rule);
    *next = status == TYD_OK ? calendar_next(&rule, after) : TYD_FOREVER;
    return status;
}

tyd_wall_time tyd_wall_now(const tyd_ctx *ctx) {
    struct reactor *reactor = ctx->shard->reactor;
    return reactor ? reactor->ops->wall_now(reactor) : 0;
}

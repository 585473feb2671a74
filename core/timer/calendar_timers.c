/* Starts calendar timers, and keeps them on the wall clock. */
#include "timer/calendar_timers.h"

#include "common/spelling.h"

/* A clock set from 1970 to today must not hold up the core while each day is counted. */
enum { MISSED_MAX = 1000 };

static tyd_wall_time wall_now(const struct shard *shard) {
    return shard_now(shard) + shard->wall_offset;
}

static struct actor_timer *timer_of(const struct shard *shard, const struct calendar_timer *self) {
    return (struct actor_timer *)wheel_timer(&shard->timers.wheel, self->timer);
}

void calendar_timer_free(struct shard *shard, struct calendar_timer *self) {
    list_remove(&self->link);
    heap_give(&shard->heap, self, sizeof *self);
}

void calendar_timers_free(struct shard *shard) {
    for (list *each = shard->calendar_timers.next, *next; each != &shard->calendar_timers;
         each = next) {
        next = each->next;
        calendar_timer_free(shard, CONTAINER_OF(each, struct calendar_timer, link));
    }
}

tyd_duration calendar_timer_remaining(const struct shard *shard,
                                      const struct calendar_timer *self) {
    if (self->next == TYD_FOREVER) return TYD_FOREVER;
    return self->next > wall_now(shard) ? self->next - wall_now(shard) : 0;
}

void calendar_timer_arm(struct shard *shard, struct calendar_timer *self) {
    struct actor_timer *own = timer_of(shard, self);
    /* Work that has begun is for a time that came, whatever the clock says now. */
    tyd_duration after = own->planned.job ? 0 : calendar_timer_remaining(shard, self);
    timers_rearm(&shard->timers, &own->base, self->timer, after);
}

static void follow_jump(struct shard *shard, struct calendar_timer *self, bool went_back) {
    if (went_back && !timer_of(shard, self)->planned.job) {
        tyd_wall_time again = calendar_next(&self->rule, MAX(wall_now(shard), self->last_fired));
        self->next = MIN(self->next, again);
    }
    calendar_timer_arm(shard, self);
}

/* The wall clock is read between two readings of the other, which bound the offset however long the
 * thread is held up between them. The lower bound is kept, so that no timer is early. */
void calendar_timers_follow_clock(struct shard *shard) {
    struct reactor *reactor = shard->reactor;
    tyd_wall_time wall = reactor->ops->wall_now(reactor);
    tyd_duration most = wall - shard_now(shard);
    tyd_duration least = wall - reactor->ops->now(reactor);
    bool went_back = shard->wall_offset > most;
    if (!went_back && shard->wall_offset >= least - shard_limits(shard)->tick / 2) return;

    shard->wall_offset = least;
    for (list *each = shard->calendar_timers.next; each != &shard->calendar_timers;
         each = each->next) {
        follow_jump(shard, CONTAINER_OF(each, struct calendar_timer, link), went_back);
    }
}

timer_firing calendar_timer_settle(struct shard *shard, struct calendar_timer *self) {
    timer_firing firing = {.is_last = self->rule.repeat == TYD_ONCE};
    if (firing.is_last) return firing;
    self->last_fired = self->next;
    self->next = calendar_next(&self->rule, self->next);
    while (!self->catches_up && self->next <= wall_now(shard)) {
        bool is_enough = ++firing.missed == MISSED_MAX;
        self->next = calendar_next(&self->rule, is_enough ? wall_now(shard) : self->next);
    }
    calendar_timer_arm(shard, self);
    return firing;
}

static void report_unknown_zone(tyd_ctx *ctx, const char *name) {
    const tz_database *zones = &ctx->shard->shared->zones;
    spelling guess = {.typed = name};
    for (size_t i = 0; i < zones->count; i++) spelling_consider(&guess, zones->entries[i].name);
    const char *hint = zones->count ? "" : "; the system has none, so install tzdata";
    shard_warn(ctx->shard, ctx->handler->module, "there is no time zone \"%s\"%s%s%s", name,
               guess.nearest ? "; did you mean \"" : hint, guess.nearest ? guess.nearest : "",
               guess.nearest ? "\"?" : "");
}

static tyd_status read_rule(tyd_ctx *ctx, const tyd_calendar_def *def, calendar_rule *rule) {
    tz_database *zones = &ctx->shard->shared->zones;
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
    tyd_status status = read_rule(ctx, def, &self->rule);
    if (status != TYD_OK) return status;
    tyd_timer_def timer = {.after = TYD_FOREVER,
                           .missed = def->missed,
                           .opcode = def->opcode,
                           .body = def->body,
                           .work = def->work,
                           .label = def->label,
                           .group = def->group};
    status = actor_timer_start(ctx, &timer, true, id);
    if (status != TYD_OK) return status;

    calendar_timers_follow_clock(shard);
    self->next =
        def->repeat == TYD_ONCE ? self->rule.at : calendar_next(&self->rule, wall_now(shard));
    self->timer = handle_index(id->bits);
    timer_of(shard, self)->planned.calendar_timer = self;
    list_append(&shard->calendar_timers, &self->link);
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

/* Adds, changes, ticks and ends one buff. */
#include "buff/buff.h"

#include <tickyard/timer.h>

#include "buff/hooks.h"
#include "common/array.h"

enum { ROOM_STEP = 2 };

_Static_assert(sizeof(struct buff) == CACHE_LINE, "a buff is one cache line");

void buff_set_shield(struct buff *self, int64_t shield) {
    if (self->kind->effect == EFFECT_SHIELD)
        self->extras->shield = MIN(shield, MAX(buff_total(self), 0));
}

/* Even with no period it repeats, so that it is never lost at a limit. */
tyd_status buff_start_timer(tyd_ctx *ctx, struct buff *self, tyd_duration after) {
    tyd_duration period = self->kind->rules.period;
    tyd_timer_def def = {.after = MIN(MAX(after, TYD_NEXT_TICK), BUFF_TIME_MAX),
                         .every = period ? period : BUFF_TIME_MAX,
                         .opcode = OP_BUFF_DUE,
                         .body = tyd_bytes_of(&self, sizeof(void *)),
                         .label = "buff",
                         .prefetch = sizeof *self};
    tyd_timer started;
    TYD_TRY(tyd_timer_start(ctx, &def, &started));
    if (self->timer.bits) tyd_timer_cancel(ctx, self->timer);
    self->timer = started;
    return TYD_OK;
}

tyd_status buff_need_timer(tyd_ctx *ctx, struct buff *self, tyd_duration duration) {
    if (self->kind->rules.period) duration = MIN(duration, self->kind->rules.period);
    return self->timer.bits || duration == TYD_FOREVER ? TYD_OK
                                                       : buff_start_timer(ctx, self, duration);
}

void buff_reschedule(tyd_ctx *ctx, const struct buff *self) {
    if (!self->timer.bits) return;
    tyd_timer_rearm(ctx, self->timer,
                    MIN(MAX(buff_next_due(self) - tyd_now(ctx), TYD_NEXT_TICK), BUFF_TIME_MAX));
}

static bool make_room(struct buffs *all) {
    if (all->count < all->room) return true;
    size_t room = all->room + MAX(all->room / 4U, ROOM_STEP);
    struct buff *grown = realloc(all->items, room * sizeof *grown);
    if (!grown) return false;
    all->items = grown;
    all->room = (uint16_t)room;
    return true;
}

tyd_status buff_add(tyd_ctx *ctx, struct buffs *all, struct kind *kind, tyd_duration duration) {
    size_t live = 0;
    for (size_t i = 0; i < all->count; i++) live += buff_is_live(&all->items[i]);
    /* The ended keep their places while hooks run, so there is a bound on those too. */
    if (live == TYD_BUFFS_MAX || all->count == 8 * TYD_BUFFS_MAX) return TYD_LIMIT;
    if (!all->core->bearer->make_room(all, kind)) return TYD_LIMIT;
    if (!make_room(all)) return TYD_NO_MEMORY;

    struct buff_extras *extras = NULL;
    size_t ends = kind->rules.expiry == EXPIRE_EACH ? (size_t)kind->rules.max_stacks : 0;
    if ((ends > 0 || kind->rules.ends_with_source || kind->effect == EFFECT_SHIELD) &&
        !(extras = calloc(1, sizeof *extras + ends * sizeof *extras->ends)))
        return TYD_NO_MEMORY;
    kind->holders++;
    all->items[all->count++] = (struct buff){.next_tick = TYD_FOREVER,
                                             .end = TYD_FOREVER,
                                             .kind = kind,
                                             .amount = kind->rules.amount,
                                             .extras = extras,
                                             .id = ++all->last_id % (UINT64_C(1) << 45)};
    tyd_status status = buff_need_timer(ctx, &all->items[all->count - 1], duration);
    if (status == TYD_OK) all->traits |= kind->traits;
    all->has_ended_ones |= status != TYD_OK;
    return status;
}

void buff_push_stack(struct buff *self, tyd_time end) {
    size_t at = self->stacks++;
    self->end = end;
    if (!buff_expires_each(self)) return;
    tyd_time *ends = self->extras->ends;
    for (; at > 0 && ends[at - 1] > end; at--) ends[at] = ends[at - 1];
    ends[at] = end;
    self->end = ends[0];
}

void buff_drop_earliest_stack(struct buff *self) {
    tyd_time *ends = self->extras->ends;
    memmove(ends, ends + 1, --self->stacks * sizeof *ends);
    self->end = ends[0];
}

static bool is_bound_to(const struct buff *self, tyd_actor source) {
    return self->extras && self->extras->watch.bits && self->source.bits == source.bits;
}

static void unbind(tyd_ctx *ctx, struct buffs *all, struct buff *self) {
    if (!is_bound_to(self, self->source)) return;
    tyd_watch_cancel(ctx, self->extras->watch);
    self->extras->watch.bits = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (is_bound_to(&all->items[i], self->source)) return;
    }
    tyd_unsubscribe(ctx, tyd_topic_of(TYD_UNIT_DIED, self->source.bits));
    tyd_unsubscribe(ctx, tyd_topic_of(TYD_UNIT_PASSED, self->source.bits));
}

void buff_set_source(tyd_ctx *ctx, struct buffs *all, size_t index, tyd_actor source) {
    struct buff *self = &all->items[index];
    if (self->source.bits == source.bits) return;
    unbind(ctx, all, self);
    self->source = source;
    if (!self->kind->rules.ends_with_source || !source.bits || source.bits == tyd_self(ctx).bits)
        return;
    tyd_status status = tyd_watch_start(ctx, source, OP_SOURCE_GONE, &self->extras->watch);
    if (status == TYD_OK)
        status = tyd_subscribe(ctx, tyd_topic_of(TYD_UNIT_DIED, source.bits), OP_SOURCE_GONE);
    if (status == TYD_OK)
        status = tyd_subscribe(ctx, tyd_topic_of(TYD_UNIT_PASSED, source.bits), OP_SOURCE_GONE);
    if (status != TYD_OK && status != TYD_EXISTS)
        buff_core_warn(ctx, all->core, "the buff \"%s\" may outlast its source: %s",
                       self->kind->text, tyd_status_text(status));
}

static void announce(tyd_ctx *ctx, struct buffs *all, const struct buff *self, uint16_t event,
                     tyd_buff_reason reason) {
    if (!all->is_shown && !tyd_event_is_heard(ctx, event)) return;
    tyd_unit_event news = {.other = self->source,
                           .amount = buff_total(self),
                           .shield = buff_shield(self),
                           .remaining = buff_remaining(self, tyd_now(ctx)),
                           .stacks = self->stacks,
                           .event = event,
                           .reason = (uint16_t)reason};
    memcpy(news.name, self->kind->text, sizeof news.name);
    all->core->bearer->announce(ctx, all, &news);
}

void buff_announce_change(tyd_ctx *ctx, struct buffs *all, size_t index, uint16_t event,
                          tyd_buff_reason reason) {
    struct buff *self = &all->items[index];
    buff_set_shield(self, buff_shield(self));
    announce(ctx, all, self, event, reason);
    all->core->bearer->restat(ctx, all, self->kind);
}

void buff_tick(tyd_ctx *ctx, struct buffs *all, size_t index) {
    struct buff *self = &all->items[index];
    const struct kind *kind = self->kind;
    int64_t total = MAX(buff_total(self), 0);
    buff_set_shield(self, total);
    announce(ctx, all, self, TYD_BUFF_TICKED, TYD_REASON_NONE);
    if (kind->effect == EFFECT_DAMAGE) {
        all->core->bearer->damage(ctx, all, (tyd_damage){total, self->source, .buff = kind->text});
    } else if (kind->effect == EFFECT_HEAL) {
        all->core->bearer->heal(ctx, all, total, self->source);
    }
    if (kind->hook_count > 0) hooks_run(ctx, all, index, HOOK_TICK, NULL);
}

static struct tolerance *tolerance_find(const struct buffs *all, symbol category) {
    for (size_t i = 0; i < all->tolerance_count; i++) {
        if (all->tolerances[i].category == category) return &all->tolerances[i];
    }
    return NULL;
}

void buff_end(tyd_ctx *ctx, struct buffs *all, size_t index, tyd_buff_reason reason, tyd_time at) {
    struct buff *self = &all->items[index];
    if (!buff_is_live(self)) return;
    const struct kind *kind = self->kind;
    tyd_buff last = buff_view(ctx, self);
    last.reason = reason;
    announce(ctx, all, self, TYD_BUFF_ENDED, reason);
    unbind(ctx, all, self);
    if (self->timer.bits) tyd_timer_cancel(ctx, self->timer);
    self->timer.bits = 0;
    self->stacks = 0;
    buff_set_shield(self, 0);
    self->next_tick = self->end = TYD_FOREVER;

    all->has_ended_ones = true;
    all->traits = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (buff_is_live(&all->items[i])) all->traits |= all->items[i].kind->traits;
    }
    struct tolerance *tolerance = tolerance_find(all, kind->diminish);
    if (tolerance) tolerance->fades_at = time_after(at, all->core->diminish_reset);
    all->core->bearer->restat(ctx, all, kind);
    hooks_run_end(ctx, all->core, kind, &last);
}

struct tolerance *tolerance_need(struct buffs *all, symbol category) {
    struct tolerance *found = tolerance_find(all, category);
    if (found) return found;
    if (!ARRAY_EXTEND(all->tolerances, all->tolerance_count)) return NULL;
    all->tolerances[all->tolerance_count] = (struct tolerance){.category = category};
    return &all->tolerances[all->tolerance_count++];
}

uint32_t tolerance_level(const struct buffs *all, const struct tolerance *self, tyd_time now) {
    for (size_t i = 0; i < all->count; i++) {
        const struct buff *each = &all->items[i];
        if (buff_is_live(each) && each->kind->diminish == self->category) return self->level;
    }
    return now < self->fades_at ? self->level : 0;
}

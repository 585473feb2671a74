/* Applies a buff: resists it, begins it, or refreshes and stacks it. */
#include <stdlib.h>
#include <string.h>

#include "buff/buff.h"
#include "buff/hooks.h"

/* Each application halves the next, and this many make the bearer immune. */
enum { TOLERANCE_MAX = 3, PANDEMIC_PERCENT = 30 };

#define NOT_LIVE SIZE_MAX

static size_t find_live(const struct buffs *self, const struct kind *kind, tyd_actor source) {
    for (size_t i = 0; i < self->count; i++) {
        const struct buff *each = &self->items[i];
        if (!buff_is_live(each) || each->kind->name != kind->name) continue;
        if (each->kind->rules.stack_by == STACK_BY_TARGET || each->source.bits == source.bits)
            return i;
    }
    return NOT_LIVE;
}

static bool is_blocked(const struct buffs *self, const struct kind *kind) {
    for (size_t i = 0; i < self->count && kind->blocked_by.count > 0; i++) {
        const struct buff *each = &self->items[i];
        if (buff_is_live(each) && symbol_lists_overlap(kind->blocked_by, each->kind->tags))
            return true;
    }
    return false;
}

static tyd_buff_reason resistance(const struct buffs *self, const struct kind *kind, size_t live) {
    if (self->is_leaving) return TYD_REASON_UNIT_GONE;
    if (self->is_dead && !kind->rules.survives_death) return TYD_REASON_DEATH;
    if (is_blocked(self, kind)) return TYD_REASON_BLOCKED;
    bool is_full = live != NOT_LIVE && self->items[live].stacks == kind->rules.max_stacks;
    return is_full && kind->rules.refresh == REFRESH_IGNORE ? TYD_REASON_IGNORED : TYD_REASON_NONE;
}

static tyd_status resist(tyd_ctx *ctx, struct buffs *self, const struct kind *kind,
                         tyd_actor source, tyd_buff_reason reason) {
    tyd_unit_event news = {.other = source, .event = TYD_BUFF_RESISTED, .reason = (uint16_t)reason};
    memcpy(news.name, kind->text, sizeof news.name);
    self->core->bearer->announce(ctx, self, &news);
    return TYD_REFUSED;
}

static tyd_time refreshed_end(refresh_rule rule, tyd_time end, tyd_time now,
                              tyd_duration duration) {
    if (rule == REFRESH_IGNORE) return end;
    if (duration == TYD_FOREVER) return TYD_FOREVER;
    tyd_duration left = MAX(end - now, 0);
    if (rule == REFRESH_PANDEMIC) duration += MIN(left, duration / 100 * PANDEMIC_PERCENT);
    if (rule != REFRESH_EXTEND) return MAX(end, now + duration);
    return end == TYD_FOREVER ? end : now + MIN(left + duration, BUFF_TIME_MAX);
}

/* Where each stack has its own end, only those past the most that fit refresh anything: the
 * earliest. */
static void add_stacks(struct buff *buff, uint64_t stacks, tyd_time now, tyd_duration duration) {
    const buff_rules *rules = &buff->kind->rules;
    tyd_time fresh = time_after(now, duration);
    size_t most = (size_t)rules->max_stacks;
    if (rules->expiry == EXPIRE_TOGETHER) {
        buff->end = buff->stacks ? refreshed_end(rules->refresh, buff->end, now, duration) : fresh;
        buff->stacks = (uint16_t)MIN(buff->stacks + MIN(stacks, most), most);
        return;
    }
    for (stacks = MIN(stacks, most); stacks > 0; stacks--) {
        bool is_full = buff->stacks == most;
        tyd_time end = is_full ? refreshed_end(rules->refresh, buff->end, now, duration) : fresh;
        if (is_full) buff_drop_earliest_stack(buff);
        buff_push_stack(buff, end);
    }
}

static void remove_tagged(tyd_ctx *ctx, struct buffs *self, size_t remover) {
    symbol_list tags = self->items[remover].kind->removes;
    for (size_t i = 0, count = self->count; i < count && tags.count > 0; i++) {
        if (i == remover || !symbol_lists_overlap(tags, self->items[i].kind->tags)) continue;
        buff_end(ctx, self, i, TYD_REASON_REMOVED, tyd_now(ctx));
    }
}

/* Gives it the stronger amount and the fuller shield. True if the application was weaker. */
static bool take_amount(struct buff *buff, const tyd_buff_def *def, uint16_t stacks_before) {
    int64_t amount = def->amount == TYD_ZERO ? 0
                     : def->amount           ? def->amount
                                             : buff->kind->rules.amount;
    bool is_weaker = stacks_before > 0 && llabs(amount) < llabs(buff->amount);
    if (!is_weaker) {
        buff->has_own_amount = def->amount != 0;
        buff->amount = amount;
    }
    int64_t each = MAX(amount, 0), added = buff->stacks - stacks_before;
    buff_set_shield(buff, MAX(buff_shield(buff) + each * added, each * buff->stacks));
    return is_weaker;
}

static void take_effect(tyd_ctx *ctx, struct buffs *self, size_t index, const tyd_buff_def *def,
                        tyd_duration duration) {
    struct buff *buff = &self->items[index];
    const buff_rules *rules = &buff->kind->rules;
    uint16_t stacks_before = buff->stacks;
    tyd_time end_before = buff_last_end(buff);
    int64_t amount_before = buff->amount;
    bool is_new = !buff_is_live(buff);
    add_stacks(buff, MAX(def->stacks, 1), tyd_now(ctx), duration);
    bool is_weaker =
        take_amount(buff, def, stacks_before) ||
        (!is_new && buff->amount == amount_before && buff_last_end(buff) == end_before &&
         rules->refresh != REFRESH_IGNORE && time_after(tyd_now(ctx), duration) < end_before);
    bool starts_ticks =
        is_new || (rules->refresh == REFRESH_RESTART && !is_weaker) || rules->period == 0;
    if (starts_ticks && rules->period > 0) buff->next_tick = tyd_now(ctx) + rules->period;
    buff->is_doomed = false;
    buff_reschedule(ctx, buff);
    if (!is_weaker) buff_set_source(ctx, self, index, def->source);

    buff_announce_change(ctx, self, index, TYD_BUFF_APPLIED, TYD_REASON_NONE);
    if (is_new) hooks_run(ctx, self, index, HOOK_APPLY, NULL);
    remove_tagged(ctx, self, index);
    if (starts_ticks && rules->tick_on_apply && buff_is_live(&self->items[index]) && !self->is_dead)
        buff_tick(ctx, self, index);
}

tyd_status buffs_apply(tyd_ctx *ctx, struct buffs *self, const tyd_buff_def *def) {
    /* Timers that are due may be behind this order in the mailbox. */
    if (self->nesting == 1) buffs_catch_up(ctx, self);
    struct kind *kind;
    TYD_TRY(kinds_find(ctx, &self->core->kinds, &self->core->names, def->name, &kind));
    size_t index = find_live(self, kind, def->source);
    if (index != NOT_LIVE) kind = self->items[index].kind;
    reception met = self->core->bearer->receive(ctx, self, kind, def->source);
    tyd_buff_reason reason = resistance(self, kind, index);
    if (met == EVADED && !self->is_dead) reason = TYD_REASON_EVADED;
    if (!reason && kind->rules.ends_with_source && self->core->bearer->is_dead(ctx, def->source))
        reason = TYD_REASON_SOURCE_GONE;
    if (reason) return resist(ctx, self, kind, def->source, reason);

    struct tolerance *tolerance = kind->diminish ? tolerance_need(self, kind->diminish) : NULL;
    if (kind->diminish && !tolerance) return TYD_NO_MEMORY;
    uint32_t level = tolerance ? tolerance_level(self, tolerance, tyd_now(ctx)) : 0;
    if (level >= TOLERANCE_MAX) return resist(ctx, self, kind, def->source, TYD_REASON_DIMINISHED);
    tyd_duration duration = def->duration ? def->duration : kind->rules.duration;
    if (duration != TYD_FOREVER) duration = MAX(duration >> level, 1);

    tyd_status status = index == NOT_LIVE ? buff_add(ctx, self, kind, duration)
                                          : buff_need_timer(ctx, &self->items[index], duration);
    if (status != TYD_OK) {
        resist(ctx, self, kind, def->source, TYD_REASON_NO_ROOM);
        return status;
    }
    if (tolerance) tolerance->level = level + 1;
    if (index == NOT_LIVE) index = self->count - 1U;
    self->items[index].is_from_fight |= met != RECEIVED_IN_PEACE;
    take_effect(ctx, self, index, def, duration);
    return TYD_OK;
}

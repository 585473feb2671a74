/* Works out and explains stats. */
#include "unit/stats.h"

#include <stdio.h>

#include "buff/modifier.h"
#include "buff/view.h"
#include "common/array.h"

struct stat *stat_find(const tyd_unit *unit, symbol name) {
    for (size_t i = 0; i < unit->stat_count; i++) {
        if (unit->stats[i].name == name) return &unit->stats[i];
    }
    return NULL;
}

struct stat *stat_need(tyd_unit *unit, symbol name) {
    struct stat *found = stat_find(unit, name);
    if (found || name == NO_SYMBOL || unit->stat_count == TYD_STATS_MAX) return found;
    if (!ARRAY_EXTEND(unit->stats, unit->stat_count)) return NULL;
    unit->stats[unit->stat_count] = (struct stat){.name = name};
    return &unit->stats[unit->stat_count++];
}

static bool has_modifier(const struct buff *buff, symbol stat, bool only_override) {
    for (size_t i = 0; buff_is_live(buff) && i < buff->kind->modifier_count; i++) {
        const modifier *each = &buff->kind->modifiers[i];
        if (each->stat == stat && (!only_override || each->operation == TYD_MODIFIER_OVERRIDE))
            return true;
    }
    return false;
}

static void contribute(formula *sum, const struct buff *buff, symbol stat) {
    for (size_t i = 0; i < buff->kind->modifier_count; i++) {
        const modifier *each = &buff->kind->modifiers[i];
        if (each->stat == stat) formula_add(sum, each->operation, each->amount, buff->stacks);
    }
}

/* The live buffs that modify one stat, and for each, the one that counts in its place. */
typedef struct {
    size_t count;
    const struct buff *buffs[TYD_BUFFS_MAX];
    const struct buff *winners[TYD_BUFFS_MAX];
} contest;

/* How far each would move the stat from where the buffs with no group put it. */
static void measure(const contest *self, const struct stat *stat,
                    tyd_fixed distances[TYD_BUFFS_MAX]) {
    formula ungrouped = formula_of(stat->base);
    for (size_t i = 0; i < self->count; i++) {
        if (!self->buffs[i]->kind->group) contribute(&ungrouped, self->buffs[i], stat->name);
    }
    ungrouped.is_overridden = false;
    tyd_fixed from = formula_result(&ungrouped);
    for (size_t i = 0; i < self->count; i++) {
        formula with = ungrouped;
        contribute(&with, self->buffs[i], stat->name);
        distances[i] = llabs(formula_result(&with) - from);
    }
}

static void hold_contest(contest *self, const tyd_unit *unit, const struct stat *stat) {
    size_t grouped = self->count = 0;
    for (size_t i = 0; i < unit->buffs.count; i++) {
        const struct buff *buff = &unit->buffs.items[i];
        if (!has_modifier(buff, stat->name, false)) continue;
        grouped += buff->kind->group != NO_SYMBOL;
        self->winners[self->count] = buff;
        self->buffs[self->count++] = buff;
    }
    if (grouped < 2) return;
    tyd_fixed distances[TYD_BUFFS_MAX];
    measure(self, stat, distances);
    for (size_t i = 0; i < self->count; i++) {
        symbol group = self->buffs[i]->kind->group;
        size_t best = i;
        for (size_t j = self->count; group && j-- > 0;) {
            bool is_better =
                distances[j] > distances[best] || (distances[j] == distances[best] && j < best);
            if (self->buffs[j]->kind->group == group && is_better) best = j;
        }
        self->winners[i] = self->buffs[best];
    }
}

void stat_update(tyd_ctx *ctx, tyd_unit *unit, struct stat *stat) {
    contest all;
    hold_contest(&all, unit, stat);
    formula sum = formula_of(stat->base);
    for (size_t i = 0; i < all.count; i++) {
        if (all.winners[i] == all.buffs[i]) contribute(&sum, all.buffs[i], stat->name);
    }
    tyd_fixed before = stat->value;
    stat->value = all.count > 0 ? formula_result(&sum) : stat->base;
    if (stat->name == SYMBOL_MAX_HP) {
        unit->max_hp = MAX(stat->value / TYD_FIXED(1), 1);
        unit->hp = MIN(unit->hp, unit->max_hp);
    }
    if (!ctx || stat->value == before) return;
    tyd_unit_event news = {.event = TYD_STAT_CHANGED, .amount = stat->value};
    memcpy(news.name, symbols_text(&unit->buffs.core->names, stat->name), sizeof news.name);
    unit_announce(ctx, unit, &news);
}

bool stat_is_valid(const char *name, tyd_fixed base) {
    if (!name) return false;
    span text = span_of(name);
    return text.size > 0 && text.size == strlen(name) && !name_fault(text) &&
           !span_is(text, "hp") && base >= -TYD_STAT_LIMIT && base <= TYD_STAT_LIMIT;
}

tyd_status stat_set_base(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_fixed base) {
    struct stat *stat = stat_need(unit, symbols_add(&unit->buffs.core->names, span_of(name)));
    if (!stat) return TYD_LIMIT;
    stat->base = base;
    stat_update(ctx, unit, stat);
    return TYD_OK;
}

static const struct stat *stat_named(const tyd_unit *unit, const char *name) {
    return unit ? stat_find(unit, symbols_find(&unit->buffs.core->names, name)) : NULL;
}

tyd_fixed tyd_unit_stat(const tyd_unit *unit, const char *stat) {
    const struct stat *found = stat_named(unit, stat);
    return found ? found->value : 0;
}

tyd_fixed tyd_unit_base(const tyd_unit *unit, const char *stat) {
    const struct stat *found = stat_named(unit, stat);
    return found ? found->base : 0;
}

const char *tyd_unit_stat_name(const tyd_unit *unit, size_t index) {
    if (!unit || index >= unit->stat_count) return NULL;
    return symbols_text(&unit->buffs.core->names, unit->stats[index].name);
}

static bool contribution_at(const contest *all, symbol stat, size_t index,
                            tyd_contribution *found) {
    const struct buff *overrider = NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (all->winners[i] == all->buffs[i] && has_modifier(all->buffs[i], stat, true))
            overrider = all->buffs[i];
    }
    for (size_t i = 0; i < all->count; i++) {
        const struct buff *buff = all->buffs[i];
        for (size_t m = 0; m < buff->kind->modifier_count; m++) {
            const modifier *each = &buff->kind->modifiers[m];
            if (each->stat != stat || index-- > 0) continue;
            const struct buff *winner =
                all->winners[i] == buff && overrider ? overrider : all->winners[i];
            bool counts =
                winner == buff && (!overrider || each->operation == TYD_MODIFIER_OVERRIDE);
            *found = (tyd_contribution){buff->kind->text, buff->source,
                                        each->amount,     each->operation,
                                        buff->stacks,     counts ? NULL : winner->kind->text};
            return true;
        }
    }
    return false;
}

tyd_status tyd_unit_contribution(const tyd_unit *unit, const char *stat, size_t index,
                                 tyd_contribution *contribution) {
    if (!contribution) return TYD_INVALID;
    const struct stat *found = stat_named(unit, stat);
    if (!found) return TYD_NOT_FOUND;
    contest all;
    hold_contest(&all, unit, found);
    return contribution_at(&all, found->name, index, contribution) ? TYD_OK : TYD_NOT_FOUND;
}

static void append_contribution(char *text, size_t room, const tyd_contribution *part) {
    static const char *const signs[] = {[TYD_MODIFIER_ADD] = "+",
                                        [TYD_MODIFIER_PERCENT] = "+",
                                        [TYD_MODIFIER_MULTIPLY] = "*",
                                        [TYD_MODIFIER_OVERRIDE] = "="};
    bool has_own_sign = part->amount < 0 && part->operation <= TYD_MODIFIER_PERCENT;
    char stacks[sizeof " x4294967295"] = "";
    if (part->stacks > 1) snprintf(stacks, sizeof stacks, " x%u", part->stacks);
    snprintf(text, room, ", %s%s%s %s%s%s%s%s", has_own_sign ? "" : signs[part->operation],
             decimal_format(part->amount).text, part->operation == TYD_MODIFIER_PERCENT ? "%" : "",
             part->buff, stacks, part->beaten_by ? " (beaten by " : "",
             part->beaten_by ? part->beaten_by : "", part->beaten_by ? ")" : "");
}

char *tyd_unit_explain(const tyd_unit *unit, const char *stat, char *text, size_t room) {
    const struct stat *found = stat_named(unit, stat);
    snprintf(text, room, "%s = base %s", decimal_format(found ? found->value : 0).text,
             decimal_format(found ? found->base : 0).text);
    if (!found || room == 0) return text;
    contest all;
    hold_contest(&all, unit, found);
    tyd_contribution part;
    for (size_t i = 0, used;
         (used = strlen(text)) + 1 < room && contribution_at(&all, found->name, i, &part); i++) {
        append_contribution(text + used, room - used, &part);
    }
    return text;
}

/* The ways that buffs end before their time. */
#include <stdlib.h>

#include "buff/buff.h"

static bool matches(const symbols *names, const struct buff *buff, const tyd_buff_filter *filter) {
    const struct kind *kind = buff->kind;
    return buff_is_live(buff) && (!filter->id || filter->id == buff->id) &&
           (!filter->source.bits || filter->source.bits == buff->source.bits) &&
           (!filter->name || symbols_find(names, filter->name) == kind->name) &&
           (!filter->tag || symbol_list_has(kind->tags, symbols_find(names, filter->tag))) &&
           (!filter->dispel ||
            (kind->dispel && symbols_find(names, filter->dispel) == kind->dispel));
}

void buffs_remove(tyd_ctx *ctx, struct buffs *self, const tyd_buff_filter *filter) {
    tyd_buff_reason reason = filter->dispel ? TYD_REASON_DISPELLED : TYD_REASON_REMOVED;
    uint64_t left = filter->stacks ? filter->stacks : UINT64_MAX;
    for (size_t i = self->count; i-- > 0 && left > 0;) {
        struct buff *buff = &self->items[i];
        if (!matches(&self->core->names, buff, filter)) continue;
        uint16_t taken = (uint16_t)MIN(left, buff->stacks);
        left -= taken;
        if (taken == buff->stacks) {
            buff_end(ctx, self, i, reason, tyd_now(ctx));
        } else {
            buff->stacks -= taken;
            buff_announce_change(ctx, self, i, TYD_BUFF_SHRANK, reason);
        }
    }
}

void buffs_lose_source(tyd_ctx *ctx, struct buffs *self, tyd_actor source) {
    for (size_t i = 0, count = self->count; i < count; i++) {
        const struct buff *buff = &self->items[i];
        if (!buff->kind->rules.ends_with_source || buff->source.bits != source.bits) continue;
        buff_end(ctx, self, i, TYD_REASON_SOURCE_GONE, tyd_now(ctx));
    }
}

/* A hook may revive the bearer, and what it then applies is left alone. */
void buffs_mourn(tyd_ctx *ctx, struct buffs *self) {
    for (size_t i = 0; i < self->count; i++)
        self->items[i].is_doomed = !self->items[i].kind->rules.survives_death;
    for (size_t i = 0, count = self->count; i < count; i++) {
        if (self->items[i].is_doomed) buff_end(ctx, self, i, TYD_REASON_DEATH, tyd_now(ctx));
    }
}

void buffs_leave(tyd_ctx *ctx, struct buffs *self) {
    self->is_leaving = true;
    buffs_open(self);
    tyd_buff_reason reason = self->has_passed ? TYD_REASON_PASSED : TYD_REASON_UNIT_GONE;
    for (size_t i = 0; i < self->count; i++) buff_end(ctx, self, i, reason, tyd_now(ctx));
    buffs_close(self);
    free(self->items);
    free(self->tolerances);
    *self = (struct buffs){.core = self->core, .is_leaving = true};
}

int64_t buffs_absorb(struct buffs *self, int64_t amount) {
    int64_t left = amount;
    for (size_t i = 0; left > 0 && i < self->count; i++) {
        struct buff *each = &self->items[i];
        int64_t taken = MIN(left, buff_shield(each));
        if (taken > 0) each->extras->shield -= taken;
        left -= taken;
    }
    return amount - left;
}

/* A shield with a period is filled by its next tick. */
void buffs_end_spent(tyd_ctx *ctx, struct buffs *self) {
    for (size_t i = 0, count = self->count; i < count; i++) {
        const struct buff *buff = &self->items[i];
        if (buff->kind->effect != EFFECT_SHIELD || buff_shield(buff) > 0 ||
            buff->kind->rules.period)
            continue;
        buff_end(ctx, self, i, TYD_REASON_SPENT, tyd_now(ctx));
    }
}

void buffs_break(tyd_ctx *ctx, struct buffs *self, const char *ticking) {
    for (size_t i = 0, count = self->count; i < count; i++) {
        const struct kind *kind = self->items[i].kind;
        if (kind->rules.ends_on_damage && kind->text != ticking)
            buff_end(ctx, self, i, TYD_REASON_DAMAGED, tyd_now(ctx));
    }
}

const char *tyd_buff_reason_name(tyd_buff_reason reason) {
    static const char *const names[] = {"none",    "expired", "removed",     "dispelled",
                                        "spent",   "death",   "source_gone", "unit_gone",
                                        "passed",  "blocked", "diminished",  "ignored",
                                        "no_room", "evaded",  "damaged",     "reset"};
    _Static_assert(COUNT_OF(names) == TYD_REASON_RESET + 1, "a reason has no name");
    return (size_t)reason < COUNT_OF(names) ? names[reason] : "unknown";
}

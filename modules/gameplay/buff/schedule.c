/* Does what falls due. A tick that is on time touches no other buff. */
#include <stdlib.h>

#include "buff/buff.h"

/* After a long stall the rest waits for the next tick, so that other actors get their turns. */
enum { INSTANTS_PER_CALL = 1000 };

static void tick(tyd_ctx *ctx, struct buffs *self, size_t index) {
    self->items[index].next_tick += self->items[index].kind->rules.period;
    self->core->triggered = 0;
    if (!self->is_dead) buff_tick(ctx, self, index);
}

static void expire(tyd_ctx *ctx, struct buffs *self, size_t index, tyd_time at) {
    struct buff *buff = &self->items[index];
    if (buff_last_end(buff) <= at) {
        buff_end(ctx, self, index, TYD_REASON_EXPIRED, at);
        return;
    }
    while (buff->end <= at) buff_drop_earliest_stack(buff);
    buff_announce_change(ctx, self, index, TYD_BUFF_SHRANK, TYD_REASON_EXPIRED);
}

/* Returns when something is next due. */
static tyd_time settle(tyd_ctx *ctx, struct buffs *self, tyd_time at) {
    for (size_t i = 0; i < self->count; i++) {
        if (buff_next_due(&self->items[i]) > at) continue;
        if (self->items[i].next_tick <= at) tick(ctx, self, i);
        if (self->items[i].end <= at) expire(ctx, self, i, at);
        buff_reschedule(ctx, &self->items[i]);
    }
    tyd_time due = TYD_FOREVER;
    for (size_t i = 0; i < self->count; i++) due = MIN(due, buff_next_due(&self->items[i]));
    return due;
}

void buffs_catch_up(tyd_ctx *ctx, struct buffs *self) {
    tyd_time due = INT64_MIN;
    for (int left = INSTANTS_PER_CALL; due <= tyd_now(ctx) && left > 0; left--)
        due = settle(ctx, self, due);
}

/* The body says where the buff was when its timer started, and it may have moved since. */
static size_t find_fired(tyd_ctx *ctx, struct buffs *self, const tyd_msg *firing) {
    uintptr_t address = *(const uintptr_t *)firing->body.data;
    size_t index = (address - (uintptr_t)self->items) / sizeof *self->items;
    bool has_moved = index >= self->count || (uintptr_t)&self->items[index] != address ||
                     self->items[index].timer.bits != firing->timer.bits;
    if (LIKELY(!has_moved)) return index;
    index = 0;
    while (index < self->count && self->items[index].timer.bits != firing->timer.bits) index++;
    if (index == self->count) return index;
    struct buff *found = &self->items[index];
    tyd_time next = found->kind->rules.period
                        ? time_after(found->next_tick, found->kind->rules.period)
                        : found->end;
    buff_start_timer(ctx, found, next - tyd_now(ctx)); /* if that fails, the old one does as well */
    return index;
}

/* Timers fire in order of time, so while none has missed a period, buffs tick in that order. */
static bool has_one_tick_due(const struct buff *self, tyd_time now) {
    if (self->next_tick > now) return false;
    tyd_time following = self->next_tick + self->kind->rules.period;
    return following > now && following <= self->end;
}

void buffs_wake(tyd_ctx *ctx, struct buffs *self, const tyd_msg *firing) {
    size_t index = find_fired(ctx, self, firing);
    if (index == self->count) return;
    buffs_open(self);
    if (LIKELY(has_one_tick_due(&self->items[index], tyd_now(ctx)))) {
        tick(ctx, self, index);
    } else {
        buffs_catch_up(ctx, self);
        buff_reschedule(ctx, &self->items[index]);
    }
    buffs_close(self);
}

static void drop_ended(struct buffs *self) {
    uint16_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (buff_is_live(&self->items[i])) {
            self->items[kept++] = self->items[i];
        } else {
            kind_release(self->items[i].kind);
            free(self->items[i].extras);
        }
    }
    self->count = kept;
    self->has_ended_ones = false;
    if (kept > 0) return;
    free(self->items);
    self->items = NULL;
    self->room = 0;
}

void buffs_close(struct buffs *self) {
    if (--self->nesting == 0 && self->has_ended_ones) drop_ended(self);
}

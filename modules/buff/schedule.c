/* Keeps a bearer's timer, and does what falls due. */
#include <stdlib.h>
#include <tickyard/timer.h>

#include "buff/buff.h"
#include "common/check.h"

/* After a long stall the rest waits for the next tick, so that other actors get their turns. */
enum { INSTANTS_PER_CALL = 1000 };

static tyd_time first_due(const struct buffs *self) {
    tyd_time due = TYD_FOREVER;
    for (const struct buff *each = self->items; each < self->items + self->count; each++) {
        due = MIN(due, MIN(each->next_tick, each->end));
    }
    return due;
}

static void expire(tyd_ctx *ctx, struct buffs *self, size_t index, tyd_time at) {
    struct buff *buff = &self->items[index];
    if (buff_last_end(buff) <= at) {
        buff_end(ctx, self, index, TYD_BUFF_EXPIRED, at);
        return;
    }
    while (buff->end <= at) buff_drop_earliest_stack(buff);
    buff_announce_change(ctx, self, index, TYD_BUFF_SHRANK, TYD_BUFF_EXPIRED);
}

static void settle(tyd_ctx *ctx, struct buffs *self, tyd_time at) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->items[i].next_tick <= at) {
            self->items[i].next_tick += self->items[i].kind->rules.period;
            self->core->triggered = 0;
            if (!self->is_dead) buff_tick(ctx, self, i);
        }
        if (self->items[i].end <= at) expire(ctx, self, i, at);
    }
}

void buffs_open(tyd_ctx *ctx, struct buffs *self) {
    if (self->nesting++ > 0 || self->count == 0) return;
    tyd_time now = tyd_now(ctx), due = self->timer_due;
    for (int left = INSTANTS_PER_CALL; due <= now && left > 0; left--) {
        settle(ctx, self, due);
        if (due == now) break;
        due = first_due(self);
    }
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

static tyd_status start_timer(tyd_ctx *ctx, struct buffs *self, tyd_duration after) {
    tyd_timer_def def = {.after = after, .opcode = OP_BUFFS_DUE, .label = "buffs"};
    return tyd_timer_start(ctx, &def, &self->timer);
}

tyd_status buffs_need_timer(tyd_ctx *ctx, struct buffs *self) {
    if (self->timer.bits) return TYD_OK;
    self->timer_due = tyd_now(ctx);
    return start_timer(ctx, self, TYD_NEXT_TICK);
}

void buffs_close(tyd_ctx *ctx, struct buffs *self) {
    if (--self->nesting > 0 || (self->count == 0 && !self->timer.bits)) return;
    if (self->has_ended_ones) drop_ended(self);
    tyd_time due = first_due(self);
    bool is_set = self->timer.bits && due == self->timer_due;
    self->timer_due = due;
    tyd_duration after = MAX(due - tyd_now(ctx), TYD_NEXT_TICK);
    if (due == TYD_FOREVER) {
        if (self->timer.bits) tyd_timer_cancel(ctx, self->timer);
        self->timer.bits = 0;
    } else if (self->timer.bits) {
        if (!is_set) tyd_timer_rearm(ctx, self->timer, after);
    } else if (start_timer(ctx, self, after) != TYD_OK) {
        buff_core_warn(ctx, self->core,
                       "a unit has no timer, so its buffs wait for its next order");
    }
}

void buffs_wake(tyd_ctx *ctx, struct buffs *self) {
    self->timer.bits = 0;
    buffs_open(ctx, self);
    buffs_close(ctx, self);
}

/* A hierarchical timing wheel that orders timers by tick.
 *
 * A slot is a chain of arrays of entries, so moving entries down a level touches no timer. Each
 * level spans two slots of the one above: the next upper slot has somewhere to go early, and is
 * drained in shares ahead of need. Cancelling and postponing leave the entry where it is. */
#pragma once

#include "wheel/state.h"

/* `self` is zeroed already. `timer_size` includes the owner's part. */
void wheel_init(wheel *self, tyd_duration tick, tyd_time now, size_t timer_size);
void wheel_free(wheel *self);

/* Reserves more chunks, so that nothing below can fail. */
bool wheel_make_room(wheel *self);

/* Never moves the clock back, nor as far as TYD_FOREVER. */
static inline void wheel_set_time(wheel *self, tyd_time now) {
    if (now <= self->now) return;
    self->now = MIN(now, TYD_FOREVER - 1);
    self->now_tick = divide((uint64_t)self->now, self->by_tick);
}

/* Enters a timer at its `due`. While it is in the wheel, `due` may be moved later. */
void wheel_insert(wheel *self, struct timer *item, uint32_t index);
void wheel_remove(wheel *self, struct timer *item);

/* Takes the next timer that is due, or NULL. Each entry looked at spends one visit. */
struct timer *wheel_pop(wheel *self, uint32_t *index, size_t *visits);

/* When wheel_pop next has work, or TYD_FOREVER. */
tyd_time wheel_next_deadline(wheel *self);

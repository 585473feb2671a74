/* Works out how long the wheel can be left alone. */
#include "wheel/slots.h"
#include "wheel/wheel.h"

enum {
    SMALL_SLOT = 256,      /* entries that are cheap to search, or to cascade all at once */
    DRAIN_PER_TICK = 1024, /* a larger slot is woken for early enough to drain at this rate */
    TIDY_VISITS = 4096,    /* entries that one query may clear away */
};

static uint64_t wake_tick(wheel *self, unsigned level, uint64_t number) {
    const wheel_slot *slot = slot_at(self, level, number);
    if (level == 0) return number;
    if (slot->count <= SMALL_SLOT) return slot->earliest;
    uint64_t lead = MIN(slot->count / DRAIN_PER_TICK, slot_start(level, 1));
    return MAX(slot_start(level, number) - lead, counter_get(&self->cursor) + 1);
}

/* The slot that needs attention first, or NULL. */
static wheel_slot *most_urgent(wheel *self, uint64_t *tick) {
    wheel_slot *urgent = NULL;
    *tick = NO_TICK;
    for (unsigned level = 0; level < WHEEL_LEVELS; level++) {
        uint64_t first = slots_first_occupied(self, level);
        if (first == NO_TICK) continue;
        /* A large slot may have to start draining before the one ahead of it fires. */
        for (uint64_t number = first; number <= first + 1; number++) {
            wheel_slot *slot = slot_at(self, level, number);
            if (!slot->head || wake_tick(self, level, number) >= *tick) continue;
            *tick = wake_tick(self, level, number);
            urgent = slot;
        }
    }
    return urgent;
}

static bool earliest_will_fire(const wheel *self, const wheel_slot *slot) {
    for (const wheel_chunk *chunk = slot->head; chunk; chunk = chunk->next) {
        for (uint32_t i = chunk->begin; i < chunk_end(slot, chunk); i++) {
            if (entry_place(chunk->entries[i]) != (uint8_t)slot->earliest) continue;
            const struct timer *item = entry_timer(self, chunk->entries[i]);
            if (item && timer_tick(self, item) == slot->earliest) return true;
        }
    }
    return false;
}

/* Rebuilds a small slot from the timers that will fire within it, in their order. */
static void tidy(wheel *self, wheel_slot *slot) {
    unsigned level = (unsigned)(slot - self->slots) / WHEEL_SLOTS;
    uint64_t number = slot_number(level, slot->earliest);
    wheel_entry entries[SMALL_SLOT];
    uint32_t count = slot->count;
    for (uint32_t i = 0; i < count; i++) entries[i] = slot_take(self, slot);

    for (uint32_t i = 0; i < count; i++) {
        struct timer *item = entry_timer(self, entries[i]);
        if (!item) {
            self->dead_entries--;
            continue;
        }
        uint64_t tick = timer_tick(self, item);
        if (slot_number(level, tick) == number) {
            slot_append(self, slot, entry_for(item, entry_index(entries[i]), tick), tick);
        } else {
            wheel_release(self, item);
            wheel_insert(self, item, entry_index(entries[i]));
        }
    }
}

tyd_time wheel_next_deadline(wheel *self) {
    if (self->live_entries == 0) return TYD_FOREVER;
    uint64_t tick;
    for (size_t visits = 0;;) {
        wheel_slot *slot = most_urgent(self, &tick);
        if (slot->count > SMALL_SLOT || visits > TIDY_VISITS) break;
        if (earliest_will_fire(self, slot)) break;
        visits += slot->count;
        tidy(self, slot);
    }
    tyd_time deadline;
    return __builtin_mul_overflow(tick, self->tick, &deadline) ? TYD_FOREVER : deadline;
}

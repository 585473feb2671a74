/* The wheel's slots: where an entry belongs, and the chains that hold them. */
#pragma once

#include "wheel/wheel.h"

#define NO_TICK UINT64_MAX

/* Slots are numbered from time 0, so a number names one stretch of time on its level. */
static inline uint64_t slot_number(unsigned level, uint64_t tick) {
    return tick >> (WHEEL_LEVEL_BITS * level);
}

static inline uint64_t slot_start(unsigned level, uint64_t number) {
    return number << (WHEEL_LEVEL_BITS * level);
}

static inline wheel_slot *slot_at(wheel *self, unsigned level, uint64_t number) {
    return &self->slots[level * WHEEL_SLOTS + number % WHEEL_SLOTS];
}

static inline bool entry_is_dead(const wheel *self, wheel_entry entry) {
    return wheel_timer(self, entry.index)->sequence != entry.sequence;
}

/* False if the timer has been postponed past its entry. */
static inline bool entry_is_on_time(const wheel *self, const struct timer *item,
                                    wheel_entry entry) {
    return (uint64_t)item->due <= entry.tick * (uint64_t)self->tick;
}

static inline void chunk_prefetch_timers(const wheel *self, const wheel_chunk *chunk) {
    for (uint32_t i = chunk->begin; i < chunk->end; i++) {
        __builtin_prefetch(wheel_timer(self, chunk->entries[i].index), 1);
    }
}

/* Adds an empty chunk at the end of a slot. */
wheel_chunk *slot_extend(wheel *self, wheel_slot *slot);

/* Frees the chunk that follows `before`, or the head if that is NULL. */
void slot_drop_chunk(wheel *self, wheel_slot *slot, wheel_chunk *before);

static inline void slot_append(wheel *self, wheel_slot *slot, wheel_entry entry) {
    wheel_chunk *chunk = slot->tail;
    if (UNLIKELY(!chunk || chunk->end == WHEEL_CHUNK_ENTRIES)) chunk = slot_extend(self, slot);
    chunk->entries[chunk->end++] = entry;
    slot->count++;
    slot->earliest = MIN(slot->earliest, entry.tick);
}

static inline wheel_entry slot_take(wheel *self, wheel_slot *slot) {
    wheel_chunk *chunk = slot->head;
    wheel_entry entry = chunk->entries[chunk->begin++];
    slot->count--;
    if (UNLIKELY(chunk->begin == chunk->end)) slot_drop_chunk(self, slot, NULL);
    return entry;
}

/* The number of a level's first slot with entries, or NO_TICK. */
uint64_t slots_first_occupied(const wheel *self, unsigned level);

/* Drops the dead entries of one more chunk, going round the whole wheel. */
void slots_sweep(wheel *self);

/* Takes a live entry out of the tallies. True if its timer had been postponed, and has now been
 * entered again where it belongs. */
bool wheel_release_entry(wheel *self, struct timer *item, wheel_entry entry);

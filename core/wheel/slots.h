/* The wheel's slots: where an entry belongs, and the chains that hold them. */
#pragma once

#include "base/id.h"
#include "wheel/state.h"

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

enum { ENTRY_SEQUENCE_SHIFT = HANDLE_INDEX_BITS + WHEEL_LEVEL_BITS };

static inline wheel_entry entry_for(const struct timer *item, uint32_t index, uint64_t tick) {
    return (wheel_entry){(uint64_t)item->sequence << ENTRY_SEQUENCE_SHIFT |
                         (uint64_t)index << WHEEL_LEVEL_BITS | (uint8_t)tick};
}

static inline uint32_t entry_index(wheel_entry entry) {
    return handle_index(entry.bits >> WHEEL_LEVEL_BITS);
}

static inline uint8_t entry_place(wheel_entry entry) {
    return (uint8_t)entry.bits;
}

static inline bool entries_are_often_dead(const wheel *self) {
    return self->dead_entries > self->live_entries / 4;
}

/* Tells that an entry is dead without a visit to its timer, if enough are for that to pay. */
static inline bool entry_is_plainly_dead(const wheel *self, wheel_entry entry) {
    return UNLIKELY(entries_are_often_dead(self)) &&
           registry_is_free(&self->timers, entry_index(entry));
}

/* The entry's timer, or NULL if the entry is dead. */
static inline struct timer *entry_timer(const wheel *self, wheel_entry entry) {
    if (entry_is_plainly_dead(self, entry)) return NULL;
    struct timer *item = wheel_timer(self, entry_index(entry));
    return (entry_for(item, 0, 0).bits ^ entry.bits) >> ENTRY_SEQUENCE_SHIFT ? NULL : item;
}

/* The tick at which a timer fires. One that has been postponed has an entry before that. */
static inline uint64_t timer_tick(const wheel *self, const struct timer *item) {
    uint64_t tick = divide((uint64_t)item->due - 1, self->by_tick) + 1;
    return MAX(tick, counter_get(&self->cursor));
}

/* The place after a chunk's last entry. */
static inline uint32_t chunk_end(const wheel_slot *slot, const wheel_chunk *chunk) {
    return chunk->end - (chunk == slot->tail ? slot->room : 0);
}

static inline void chunk_prefetch(const wheel_chunk *chunk) {
    for (size_t at = 0; at < sizeof *chunk; at += CACHE_LINE)
        __builtin_prefetch((const char *)chunk + at);
}

/* A free timer is not needed, and fetching the first in its place costs less than a branch. */
static inline const struct timer *timer_to_fetch(const wheel *self, wheel_entry entry) {
    uint32_t index = entry_index(entry);
    return wheel_timer(self, index * !entry_is_plainly_dead(self, entry));
}

static inline void chunk_prefetch_timers(const wheel *self, const wheel_slot *slot,
                                         const wheel_chunk *chunk) {
    for (uint32_t i = chunk->begin; i < chunk_end(slot, chunk); i++)
        __builtin_prefetch(timer_to_fetch(self, chunk->entries[i]));
}

/* The rest of slot_append, when that needs a new chunk. */
void slot_extend(wheel *self, wheel_slot *slot, wheel_entry entry, uint64_t tick);

/* Frees the chunk that follows `before`, or the head if that is NULL. */
void slot_drop_chunk(wheel *self, wheel_slot *slot, wheel_chunk *before);

static inline void slot_append(wheel *self, wheel_slot *slot, wheel_entry entry, uint64_t tick) {
    slot->count++;
    if (UNLIKELY(slot->room == 0)) {
        slot_extend(self, slot, entry, tick);
        return;
    }
    wheel_entry *place = &slot->tail->entries[WHEEL_CHUNK_ENTRIES - slot->room--];
    *place = entry;
    __builtin_prefetch(place + 1);
    slot->earliest = MIN(slot->earliest, tick);
}

static inline wheel_entry slot_take(wheel *self, wheel_slot *slot) {
    wheel_chunk *chunk = slot->head;
    wheel_entry entry = chunk->entries[chunk->begin++];
    if (UNLIKELY(--slot->count == 0 || chunk->begin == chunk->end))
        slot_drop_chunk(self, slot, NULL);
    return entry;
}

/* The number of a level's first slot with entries, or NO_TICK. */
uint64_t slots_first_occupied(const wheel *self, unsigned level);

/* Drops at least half the dead entries of one more chunk, going round the whole wheel. */
void slots_sweep(wheel *self);

/* Takes a timer whose entry has died or left its slot out of the counts. */
static inline void wheel_release(wheel *self, const struct timer *item) {
    counter_subtract(&self->tallies[item->tally], 1);
    self->live_entries--;
}

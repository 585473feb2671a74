/* A wheel's levels, slots and entries. wheel.h says how they are used. */
#pragma once

#include "base/counter.h"
#include "base/divisor.h"
#include "base/pool.h"
#include "base/registry.h"
#include "wheel/timer.h"

enum {
    WHEEL_LEVELS = 8,
    WHEEL_LEVEL_BITS = 8, /* a slot of level n is 256^n ticks wide */
    WHEEL_SLOTS = 2 << WHEEL_LEVEL_BITS,
    WHEEL_CHUNK_ENTRIES = 62,
    /* Levels 0 and 1 are tallied by level 1's slots, since the move between them is blind. */
    WHEEL_UNTALLIED = WHEEL_SLOTS + WHEEL_LEVELS,
};

/* From the top: its timer's sequence and index, and the tick's place within a slot of level 1. On
 * higher levels, the rest of the tick is worked out from the timer. */
typedef struct {
    uint64_t bits;
} wheel_entry;

typedef struct wheel_chunk {
    struct wheel_chunk *next;
    uint32_t begin;
    uint32_t end; /* see chunk_end */
    wheel_entry entries[WHEEL_CHUNK_ENTRIES];
} wheel_chunk;

typedef struct {
    wheel_chunk *head; /* NULL while the slot is empty; no chunk is ever empty */
    wheel_chunk *tail;
    uint64_t earliest; /* no entry is due before this tick */
    uint32_t count;
    uint32_t room; /* left in the tail, whose `end` is not kept up: that would be one more miss */
} wheel_slot;

/* It may outlive its chunk, whose entries then still name timers that exist or once did. */
typedef struct {
    const wheel_entry *begin;
    const wheel_entry *end;
} wheel_batch;

typedef struct {
    tyd_duration tick;
    divisor by_tick;
    tyd_time now;
    uint64_t now_tick;
    counter cursor;       /* the tick being fired; it trails now_tick while firings are left over */
    uint64_t plain_first; /* so many ticks from this one are known to belong on level 1 */
    uint64_t plain_count;

    size_t live_entries;
    size_t dead_entries;
    unsigned sweep_slot;
    wheel_chunk *swept; /* the last chunk that the sweep has done in sweep_slot */

    wheel_batch owners_ahead; /* still to be fetched */
    wheel_batch timers_ahead;
    const slab *owners; /* if set, an owner's part starts with an index in this, else a pointer */
    pool chunks;
    uint32_t room; /* timers that the chunks are reserved for */
    registry timers;

    uint8_t occupied_words[WHEEL_LEVELS]; /* a bit for each word below that is not 0 */
    uint64_t occupied[WHEEL_LEVELS][WHEEL_SLOTS / 64];
    counter tallies[WHEEL_UNTALLIED + 1];
    wheel_slot slots[WHEEL_LEVELS * WHEEL_SLOTS];
} wheel;

static inline struct timer *wheel_timer(const wheel *self, uint32_t index) {
    return registry_at(&self->timers, index);
}

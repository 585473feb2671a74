/* Grows, shrinks, searches and sweeps the wheel's slots. */
#include "wheel/slots.h"

#include <string.h>

enum { WORDS = WHEEL_SLOTS / 64 };

_Static_assert(WORDS == 8, "occupied_words has one bit for each");
_Static_assert(sizeof(wheel_chunk) == 512, "a pool's blocks are a power of two");

static void mark_occupied(wheel *self, const wheel_slot *slot, bool is_occupied) {
    size_t at = (size_t)(slot - self->slots);
    size_t level = at / WHEEL_SLOTS;
    size_t word = at % WHEEL_SLOTS / 64;
    uint64_t *bits = &self->occupied[level][word];
    uint64_t bit = UINT64_C(1) << at % 64;

    *bits = is_occupied ? *bits | bit : *bits & ~bit;
    unsigned others = self->occupied_words[level] & ~(1U << word);
    self->occupied_words[level] = (uint8_t)(others | (unsigned)(*bits != 0) << word);
}

/* Makes the tail's `end` exact, as any other chunk's is. */
static void close_tail(wheel_slot *slot) {
    slot->tail->end -= slot->room;
    slot->room = 0;
}

static void open_tail(wheel_slot *slot) {
    slot->room = WHEEL_CHUNK_ENTRIES - slot->tail->end;
    slot->tail->end = WHEEL_CHUNK_ENTRIES;
}

NOINLINE void slot_extend(wheel *self, wheel_slot *slot, wheel_entry entry, uint64_t tick) {
    wheel_chunk *chunk = pool_take(&self->chunks);
    CHECK(chunk);
    __builtin_prefetch(self->chunks.free);
    chunk->next = NULL;
    chunk->begin = 0;
    chunk->end = 1;
    chunk->entries[0] = entry;
    if (slot->tail) {
        slot->tail->next = chunk;
        slot->earliest = MIN(slot->earliest, tick);
    } else {
        slot->head = chunk;
        slot->earliest = tick;
        mark_occupied(self, slot, true);
    }
    slot->tail = chunk;
    open_tail(slot);
}

NOINLINE void slot_drop_chunk(wheel *self, wheel_slot *slot, wheel_chunk *before) {
    wheel_chunk **link = before ? &before->next : &slot->head;
    wheel_chunk *chunk = *link;
    *link = chunk->next;
    if (slot->tail == chunk) {
        slot->tail = before;
        slot->room = 0;
    }
    if (self->swept == chunk) self->swept = before;
    if (!slot->head) mark_occupied(self, slot, false);
    if (*link && (*link)->next) chunk_prefetch((*link)->next);
    pool_give(&self->chunks, chunk);
}

/* The first occupied place on a level from `from` on, or WHEEL_SLOTS. */
static unsigned occupied_from(const wheel *self, unsigned level, unsigned from) {
    unsigned word = from / 64;
    uint64_t bits = self->occupied[level][word] >> from % 64;
    if (bits) return from + (unsigned)__builtin_ctzll(bits);

    unsigned later_words = (unsigned)self->occupied_words[level] >> (word + 1);
    if (!later_words) return WHEEL_SLOTS;
    word += 1 + (unsigned)__builtin_ctz(later_words);
    return word * 64 + (unsigned)__builtin_ctzll(self->occupied[level][word]);
}

uint64_t slots_first_occupied(const wheel *self, unsigned level) {
    if (!self->occupied_words[level]) return NO_TICK;
    uint64_t current = slot_number(level, counter_get(&self->cursor));
    unsigned from = current % WHEEL_SLOTS;
    unsigned found = occupied_from(self, level, from);
    if (found == WHEEL_SLOTS) found += occupied_from(self, level, 0);
    return current + (found - from);
}

/* Moves the sweep to the next slot that has entries. There is at least one. */
static void sweep_next_slot(wheel *self) {
    self->swept = NULL;
    do {
        unsigned next = (self->sweep_slot + 1) % (WHEEL_LEVELS * WHEEL_SLOTS);
        unsigned level = next / WHEEL_SLOTS;
        unsigned found = occupied_from(self, level, next % WHEEL_SLOTS);
        self->sweep_slot = level * WHEEL_SLOTS + MIN(found, WHEEL_SLOTS - 1);
    } while (!self->slots[self->sweep_slot].head);
}

/* Both drop some of a chunk's entries, and close up the rest. Which go is anyone's guess, so
 * neither branches on that. */

static void drop_free(const wheel *self, wheel_chunk *chunk) {
    uint32_t kept = 0;
    for (uint32_t i = chunk->begin; i < chunk->end; i++) {
        wheel_entry entry = chunk->entries[kept] = chunk->entries[i];
        kept += !registry_is_free(&self->timers, entry_index(entry));
    }
    chunk->begin = 0;
    chunk->end = kept;
}

static void drop_dead(const wheel *self, const wheel_slot *slot, wheel_chunk *chunk) {
    chunk_prefetch_timers(self, slot, chunk);
    uint32_t kept = 0;
    for (uint32_t i = chunk->begin; i < chunk->end; i++) {
        wheel_entry entry = chunk->entries[kept] = chunk->entries[i];
        kept += entry_timer(self, entry) != NULL;
    }
    chunk->begin = 0;
    chunk->end = kept;
}

/* Moves as many of its first entries as there is room for. */
static void move_back(wheel_chunk *before, wheel_chunk *chunk) {
    uint32_t moved = MIN(chunk->end, WHEEL_CHUNK_ENTRIES - before->end);
    memcpy(&before->entries[before->end], chunk->entries, moved * sizeof(wheel_entry));
    before->end += moved;
    chunk->end -= moved;
    memmove(chunk->entries, &chunk->entries[moved], chunk->end * sizeof(wheel_entry));
}

/* Timers are seldom in the cache, so they are visited only if the sweep would gain too little. */
void slots_sweep(wheel *self) {
    bool slot_is_done = self->swept ? !self->swept->next : !self->slots[self->sweep_slot].head;
    if (slot_is_done) sweep_next_slot(self);

    wheel_slot *slot = &self->slots[self->sweep_slot];
    wheel_chunk *before = self->swept;
    wheel_chunk *chunk = before ? before->next : slot->head;
    close_tail(slot);
    if (chunk->next) chunk_prefetch(chunk->next);

    uint32_t count = chunk->end - chunk->begin;
    drop_free(self, chunk);
    if (chunk->end > count / 2) drop_dead(self, slot, chunk);
    slot->count -= count - chunk->end;
    self->dead_entries -= count - chunk->end;

    if (before) move_back(before, chunk);
    self->swept = chunk;
    if (chunk->end == 0) slot_drop_chunk(self, slot, before);
    if (slot->tail) open_tail(slot);
}

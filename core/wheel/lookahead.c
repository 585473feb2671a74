/* Finds the chunks that fire next, and fetches for them. */
#include "wheel/lookahead.h"

#include "wheel/slots.h"

/* Owners and timers take turns. */
enum { BURST = 2 * LOOKAHEAD_STRIDE };

enum { EMPTY_TICKS_MAX = 3 }; /* that are passed over in search of a chunk */

/* A place in the order of firing. */
typedef struct {
    uint64_t tick;
    const wheel_chunk *chunk; /* NULL if nothing fires at that tick */
} position;

static void move_on(wheel *self, position *at) {
    at->chunk = at->chunk ? at->chunk->next : NULL;
    for (int empty = 0; !at->chunk && empty < EMPTY_TICKS_MAX; empty++)
        at->chunk = slot_at(self, 0, ++at->tick)->head;
}

static ALWAYS_INLINE wheel_batch next_batch(wheel *self, position *at) {
    move_on(self, at);
    if (!at->chunk) return (wheel_batch){0};
    const wheel_entry *entries = at->chunk->entries;
    return (wheel_batch){entries, entries + chunk_end(slot_at(self, 0, at->tick), at->chunk)};
}

static ALWAYS_INLINE wheel_batch split_off(wheel_batch *batch, ptrdiff_t most) {
    const wheel_entry *begin = batch->begin;
    if (!begin) return (wheel_batch){0};
    batch->begin = batch->end - begin <= most ? batch->end : begin + most;
    return (wheel_batch){begin, batch->begin};
}

static ALWAYS_INLINE void fetch_owners(const wheel *self, wheel_batch batch) {
    for (const wheel_entry *entry = batch.begin; entry != batch.end; entry++) {
        registry_prefetch_run(&self->timers, entry_index(*entry));
        const struct timer *item = timer_to_fetch(self, *entry);
        __builtin_prefetch(item); /* it may start on the line before */
        const void *owner = item + 1;
        __builtin_prefetch(self->owners ? slab_at(self->owners, *(const uint32_t *)owner)
                                        : *(void *const *)owner);
    }
}

/* Only the line that names the owner: until its page is known, a second prefetch would wait too. */
static ALWAYS_INLINE void fetch_timers(const wheel *self, wheel_batch batch) {
    for (const wheel_entry *entry = batch.begin; entry != batch.end; entry++)
        __builtin_prefetch(timer_to_fetch(self, *entry) + 1);
}

static void aim(wheel *self, const wheel_slot *slot) {
    fetch_timers(self, self->timers_ahead);
    fetch_owners(self, self->owners_ahead);
    position at = {counter_get(&self->cursor), slot->head};
    self->owners_ahead = next_batch(self, &at);
    self->timers_ahead = next_batch(self, &at);
    bool has_one_turn = chunk_end(slot, slot->head) <= LOOKAHEAD_STRIDE;
    if (has_one_turn) fetch_owners(self, split_off(&self->owners_ahead, BURST));
    move_on(self, &at);
    for (size_t line = 0; at.chunk && line < 4; line++)
        __builtin_prefetch((const char *)at.chunk + line * CACHE_LINE);
}

NOINLINE void lookahead_burst(wheel *self, const wheel_slot *slot, uint32_t place) {
    if (place == 0) aim(self, slot);
    if (place % BURST == 0) {
        fetch_timers(self, split_off(&self->timers_ahead, BURST));
    } else {
        fetch_owners(self, split_off(&self->owners_ahead, BURST));
    }
}

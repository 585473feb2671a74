/* Enters timers in the wheel, moves them down its levels, and takes them out when due. */
#include "wheel/wheel.h"

#include "base/id.h"
#include "wheel/slots.h"

enum {
    DEAD_ENTRY_SLACK = 1024, /* the sweep runs while the dead outnumber the live by this */
    PACE_TICKS_MAX = 32,     /* a long jump does the early draining of only this many ticks */
    ROOM_STEP = 4096,
};

void wheel_init(wheel *self, tyd_duration tick, tyd_time now, size_t timer_size) {
    self->tick = tick;
    self->chunks.block_size = sizeof(wheel_chunk);
    registry_init(&self->timers, timer_size, HANDLE_GENERATIONS);
    wheel_set_time(self, now);
    counter_set(&self->cursor, self->now_tick);
}

void wheel_free(wheel *self) {
    pool_free(&self->chunks);
    slab_free(&self->timers.items);
}

/* The sweep holds entries to little over twice the timers, and a slot has at most two chunks that
 * are not full. Only address space is taken: an unused chunk is never touched. */
bool wheel_make_room(wheel *self) {
    uint32_t room = self->room + ROOM_STEP;
    size_t full_chunks = 3 * (size_t)room / WHEEL_CHUNK_ENTRIES;
    if (!pool_reserve(&self->chunks, full_chunks + 2 * COUNT_OF(self->slots) + DEAD_ENTRY_SLACK)) {
        return false;
    }
    self->room = room;
    return true;
}

/* The lowest level that reaches `tick`, unless a slot above, below `ceiling`, is still draining
 * older entries for it: joining them there keeps timers in the order they started. */
static ALWAYS_INLINE unsigned level_for(wheel *self, uint64_t tick, unsigned ceiling) {
    uint64_t cursor = counter_get(&self->cursor);
    unsigned level = 0;
    for (unsigned upper = 1; upper < ceiling; upper++) {
        uint64_t ahead = slot_number(upper, tick) - slot_number(upper, cursor);
        if (ahead == 0) break;
        if (ahead > 1 || slot_at(self, upper, slot_number(upper, tick))->head) level = upper;
    }
    return level;
}

static ALWAYS_INLINE void place(wheel *self, struct timer *item, wheel_entry entry,
                                unsigned ceiling) {
    unsigned level = level_for(self, entry.tick, ceiling);
    slot_append(self, slot_at(self, level, slot_number(level, entry.tick)), entry);

    uint64_t tally = level <= 1 ? slot_number(1, entry.tick) % WHEEL_SLOTS : WHEEL_SLOTS + level;
    item->tally = (uint16_t)(item->is_untallied ? WHEEL_UNTALLIED : tally);
    counter_add(&self->tallies[item->tally], 1);
}

void wheel_insert(wheel *self, struct timer *item, uint32_t index) {
    uint64_t tick = ((uint64_t)item->due + (uint64_t)self->tick - 1) / (uint64_t)self->tick;
    wheel_entry entry = {index, item->sequence, MAX(tick, counter_get(&self->cursor))};
    place(self, item, entry, WHEEL_LEVELS);
    self->live_entries++;
}

void wheel_remove(wheel *self, struct timer *item) {
    item->sequence++;
    counter_subtract(&self->tallies[item->tally], 1);
    self->live_entries--;
    if (++self->dead_entries > self->live_entries + DEAD_ENTRY_SLACK) slots_sweep(self);
}

bool wheel_release_entry(wheel *self, struct timer *item, wheel_entry entry) {
    counter_subtract(&self->tallies[item->tally], 1);
    self->live_entries--;
    if (LIKELY(entry_is_on_time(self, item, entry))) return false;
    wheel_insert(self, item, entry.index);
    return true;
}

/* Moves the first `count` entries of a slot to the levels below. */
static void cascade(wheel *self, unsigned level, wheel_slot *slot, uint64_t count) {
    if (level == 1) {
        while (count--) {
            wheel_entry entry = slot_take(self, slot);
            slot_append(self, slot_at(self, 0, entry.tick), entry);
        }
        return;
    }
    /* Timers this far off are moved seldom, so their tallies are worth a visit. */
    while (count--) {
        if (slot->head->begin == 0) chunk_prefetch_timers(self, slot->head);
        wheel_entry entry = slot_take(self, slot);
        if (entry_is_dead(self, entry)) {
            self->dead_entries--;
            continue;
        }
        struct timer *item = wheel_timer(self, entry.index);
        counter_subtract(&self->tallies[item->tally], 1);
        place(self, item, entry, level);
    }
}

/* Empties the slots that the cursor has entered, and drains a share of each next one. Lower levels
 * go first, because they hold the older entries of any one tick. */
static void cascade_all(wheel *self, uint64_t cursor, uint64_t ticks_moved) {
    for (unsigned level = 1; level < WHEEL_LEVELS; level++) {
        if (!self->occupied_words[level]) continue;
        uint64_t number = slot_number(level, cursor);
        wheel_slot *current = slot_at(self, level, number);
        if (current->head) cascade(self, level, current, current->count);

        wheel_slot *next = slot_at(self, level, number + 1);
        if (!next->head) continue;
        uint64_t ticks_left = slot_start(level, number + 1) - cursor;
        uint64_t share = (next->count * MIN(ticks_moved, PACE_TICKS_MAX) - 1) / ticks_left + 1;
        cascade(self, level, next, MIN(share, next->count));
    }
}

/* Steps to the next tick at which a slot needs attention, or to now. */
static NOINLINE void move_cursor(wheel *self) {
    uint64_t from = counter_get(&self->cursor);
    uint64_t to = self->now_tick;
    for (unsigned level = 0; level < WHEEL_LEVELS && to > from + 1; level++) {
        uint64_t number = slots_first_occupied(self, level);
        if (number != NO_TICK) to = MIN(to, slot_start(level, number));
    }
    counter_set(&self->cursor, to);
    cascade_all(self, to, to - from);
}

/* Fetches this chunk's owners and the next chunk's timers, which then have time to arrive. */
static NOINLINE void prefetch_ahead(wheel *self, const wheel_chunk *chunk) {
    const wheel_chunk *next = chunk->next;
    if (!next) next = slot_at(self, 0, counter_get(&self->cursor) + 1)->head;
    if (next) chunk_prefetch_timers(self, next);

    for (uint32_t i = 0; i < chunk->end; i++) {
        const void *owner = wheel_timer(self, chunk->entries[i].index) + 1;
        __builtin_prefetch(self->owners ? slab_at(self->owners, *(const uint32_t *)owner)
                                        : *(void *const *)owner);
    }
}

struct timer *wheel_pop(wheel *self, uint32_t *index, size_t *visits) {
    while (*visits > 0) {
        uint64_t cursor = counter_get(&self->cursor);
        wheel_slot *slot = slot_at(self, 0, cursor);
        if (UNLIKELY(!slot->head)) {
            if (cursor == self->now_tick) return NULL;
            move_cursor(self);
            continue;
        }
        if (UNLIKELY(slot->head->begin == 0)) prefetch_ahead(self, slot->head);

        --*visits;
        wheel_entry entry = slot_take(self, slot);
        struct timer *item = wheel_timer(self, entry.index);
        if (item->sequence != entry.sequence) {
            self->dead_entries--;
        } else if (!wheel_release_entry(self, item, entry)) {
            *index = entry.index;
            return item;
        }
    }
    return NULL;
}

uint64_t wheel_level_count(const wheel *self, unsigned level) {
    if (level > 1) return counter_get(&self->tallies[WHEEL_SLOTS + level]);
    uint64_t current = slot_number(1, counter_get(&self->cursor));
    uint64_t count = 0;
    for (unsigned ahead = level == 0 ? 0 : 2; ahead < (level == 0 ? 2 : WHEEL_SLOTS); ahead++) {
        count += counter_get(&self->tallies[(current + ahead) % WHEEL_SLOTS]);
    }
    return count;
}

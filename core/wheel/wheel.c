/* Enters timers in the wheel, moves them down its levels, and takes them out when due. */
#include "wheel/wheel.h"

#include "wheel/lookahead.h"
#include "wheel/slots.h"

enum {
    DEAD_FOR_EACH_LIVE = 3, /* entries; the sweep runs while there are more, beyond the slack */
    DEAD_ENTRY_SLACK = 1024,
    PACE_TICKS_MAX = 32, /* a long jump does the early draining of only this many ticks */
    SHARE_MIN = 4 * WHEEL_CHUNK_ENTRIES, /* in smaller ones, firings evict the slots between */
    ROOM_STEP = 4096,
};

/* Finds the ticks that belong on level 1 whatever is inserted before the cursor next moves. */
static void find_plain_ticks(wheel *self, uint64_t cursor) {
    uint64_t end = slot_start(2, slot_number(2, cursor) + 2);
    for (unsigned level = 2; level < WHEEL_LEVELS; level++) {
        uint64_t next = slot_number(level, cursor) + 1;
        if (slot_start(level, next) >= end) break;
        if (slot_at(self, level, next)->head) end = slot_start(level, next);
    }
    self->plain_first = slot_start(1, slot_number(1, cursor) + 2);
    self->plain_count = end - MIN(end, self->plain_first);
}

void wheel_init(wheel *self, tyd_duration tick, tyd_time now, size_t timer_size) {
    self->tick = tick;
    self->by_tick = divisor_of((uint64_t)tick);
    self->chunks.block_size = sizeof(wheel_chunk);
    registry_init(&self->timers, timer_size, HANDLE_GENERATIONS);
    wheel_set_time(self, now);
    counter_set(&self->cursor, self->now_tick);
    find_plain_ticks(self, self->now_tick);
}

void wheel_free(wheel *self) {
    pool_free(&self->chunks);
    registry_free(&self->timers);
}

/* The sweep holds dead entries close to their bound, and a slot has at most two chunks that are
 * not full. Only address space is taken: an unused chunk is never touched. */
NOINLINE bool wheel_make_room(wheel *self) {
    uint32_t room = self->room + ROOM_STEP;
    size_t full_chunks = (DEAD_FOR_EACH_LIVE + 2) * (size_t)room / WHEEL_CHUNK_ENTRIES;
    if (!pool_reserve(&self->chunks, full_chunks + 2 * COUNT_OF(self->slots) + DEAD_ENTRY_SLACK))
        return false;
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

static ALWAYS_INLINE void place(wheel *self, struct timer *item, uint32_t index, uint64_t tick,
                                unsigned level) {
    uint64_t tally = level <= 1 ? slot_number(1, tick) % WHEEL_SLOTS : WHEEL_SLOTS + level;
    item->tally = (uint16_t)(item->is_untallied ? WHEEL_UNTALLIED : tally);
    counter_add(&self->tallies[item->tally], 1);
    self->live_entries++;
    slot_append(self, slot_at(self, level, slot_number(level, tick)), entry_for(item, index, tick),
                tick);
}

static NOINLINE void place_anywhere(wheel *self, struct timer *item, uint32_t index,
                                    uint64_t tick) {
    place(self, item, index, tick, level_for(self, tick, WHEEL_LEVELS));
}

void wheel_insert(wheel *self, struct timer *item, uint32_t index) {
    uint64_t tick = timer_tick(self, item);
    if (LIKELY(tick - self->plain_first < self->plain_count)) {
        place(self, item, index, tick, 1);
    } else {
        place_anywhere(self, item, index, tick);
    }
}

void wheel_remove(wheel *self, struct timer *item) {
    item->sequence++;
    wheel_release(self, item);
    size_t most_dead = DEAD_FOR_EACH_LIVE * self->live_entries + DEAD_ENTRY_SLACK;
    if (++self->dead_entries > most_dead) slots_sweep(self);
}

/* These move the first `count` entries of a slot to the levels below. */

/* From level 1, where an entry tells its own tick. */
static void cascade_blindly(wheel *self, uint64_t number, uint64_t count) {
    wheel_slot *slot = slot_at(self, 1, number);
    const bool drops_dead = entries_are_often_dead(self);
    while (count--) {
        wheel_entry entry = slot_take(self, slot);
        if (UNLIKELY(drops_dead) && registry_is_free(&self->timers, entry_index(entry))) {
            self->dead_entries--;
            continue;
        }
        uint64_t tick = slot_start(1, number) + entry_place(entry);
        slot_append(self, slot_at(self, 0, tick), entry, tick);
    }
}

/* Timers on higher levels are moved seldom, so each is worth a visit. */
static void cascade(wheel *self, unsigned level, uint64_t number, uint64_t count) {
    if (level == 1) {
        cascade_blindly(self, number, count);
        return;
    }
    wheel_slot *slot = slot_at(self, level, number);
    while (count--) {
        if (slot->head->begin == 0) chunk_prefetch_timers(self, slot, slot->head);
        wheel_entry entry = slot_take(self, slot);
        struct timer *item = entry_timer(self, entry);
        if (!item) {
            self->dead_entries--;
            continue;
        }
        wheel_release(self, item);
        uint64_t tick = timer_tick(self, item);
        bool was_postponed = slot_number(level, tick) != number;
        place(self, item, entry_index(entry), tick,
              level_for(self, tick, was_postponed ? WHEEL_LEVELS : level));
    }
}

/* Empties the slots that the cursor has entered, and drains a share of each next one. Lower levels
 * go first, because they hold the older entries of any one tick. */
static void cascade_all(wheel *self, uint64_t cursor, uint64_t ticks_moved) {
    for (unsigned level = 1; level < WHEEL_LEVELS; level++) {
        if (!self->occupied_words[level]) continue;
        uint64_t number = slot_number(level, cursor);
        wheel_slot *current = slot_at(self, level, number);
        if (current->head) cascade(self, level, number, current->count);

        wheel_slot *next = slot_at(self, level, number + 1);
        if (!next->head) continue;
        uint64_t ticks_left = slot_start(level, number + 1) - cursor;
        uint64_t share = (next->count * MIN(ticks_moved, PACE_TICKS_MAX) - 1) / ticks_left + 1;
        cascade(self, level, number + 1, MIN(MAX(share, SHARE_MIN), next->count));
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
    find_plain_ticks(self, to);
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
        lookahead_step(self, slot);

        --*visits;
        wheel_entry entry = slot_take(self, slot);
        struct timer *item = entry_timer(self, entry);
        if (!item) {
            self->dead_entries--;
            continue;
        }
        wheel_release(self, item);
        *index = entry_index(entry);
        if (LIKELY((uint64_t)item->due <= cursor * (uint64_t)self->tick)) return item;
        wheel_insert(self, item, *index); /* it was postponed */
    }
    return NULL;
}

/* A bounded binary heap. */
#include "zone/shortlist.h"

#include <stdlib.h>

#include "common/check.h"

enum { FIRST_CAPACITY = 16 };

/* Puts a pick at `gap` or below it. */
static void sink(struct pick *heap, size_t count, size_t gap, struct pick pick) {
    for (size_t child; (child = 2 * gap + 1) < count; gap = child) {
        child += child + 1 < count && pick_beats(heap[child], heap[child + 1]);
        if (!pick_beats(pick, heap[child])) break;
        heap[gap] = heap[child];
    }
    heap[gap] = pick;
}

static void make_heap(struct shortlist *self) {
    for (size_t i = self->count / 2; i-- > 0;) sink(self->items, self->count, i, self->items[i]);
}

static bool grow(struct shortlist *self) {
    size_t capacity = MAX(2 * self->capacity, FIRST_CAPACITY);
    struct pick *items = realloc(self->items, capacity * sizeof *items);
    if (!items) return false;
    self->items = items;
    self->capacity = capacity;
    return true;
}

bool shortlist_add(struct shortlist *self, struct pick pick) {
    if (shortlist_is_full(self)) {
        sink(self->items, self->count, 0, pick);
        return true;
    }
    if (self->count == self->capacity && !grow(self)) return false;
    self->items[self->count++] = pick;
    if (shortlist_is_full(self)) make_heap(self);
    return true;
}

void shortlist_sort(struct shortlist *self) {
    if (!shortlist_is_full(self)) make_heap(self);
    for (size_t last = self->count; last-- > 1;) {
        struct pick moved = self->items[last];
        self->items[last] = self->items[0];
        sink(self->items, last, 0, moved);
    }
}

/* Files items by cell, and finds those near a point. The table has linear probing. */
#include "zone/grid.h"

#include <stdlib.h>

#include "common/check.h"

enum { FIRST_CAPACITY = 16, CELLS_PER_LINE = 4, ROWS_PREFETCHED = 6 };

typedef struct {
    uint32_t x;
    uint32_t y;
} cell_key;

struct grid_cell {
    cell_key key;
    struct grid_item *first; /* NULL marks a free place */
};

/* Shifted to be positive, where a cast rounds down. */
static uint32_t line_of(const struct grid *self, double coordinate) {
    return (uint32_t)((MIN(MAX(coordinate, -TYD_LENGTH_MAX), TYD_LENGTH_MAX) + TYD_LENGTH_MAX) /
                      self->cell_size);
}

static cell_key key_of(const struct grid *self, tyd_point at) {
    return (cell_key){line_of(self, at.x), line_of(self, at.y)};
}

static bool keys_match(cell_key a, cell_key b) {
    return a.x == b.x && a.y == b.y;
}

/* Neighbours in a row share a line of the cache. */
static size_t home_of(const struct grid *self, cell_key key) {
    uint64_t hash = ((uint64_t)key.y << 32 | key.x / CELLS_PER_LINE) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return ((hash >> 32) * CELLS_PER_LINE + key.x % CELLS_PER_LINE) & (self->capacity - 1);
}

/* The cell, or the free place where it would go. */
static struct grid_cell *find(const struct grid *self, cell_key key) {
    size_t at = home_of(self, key);
    while (self->cells[at].first && !keys_match(self->cells[at].key, key))
        at = (at + 1) & (self->capacity - 1);
    return &self->cells[at];
}

/* Later cells of the run move back into the gap, where their home allows. */
static void vacate(struct grid *self, size_t gap) {
    size_t mask = self->capacity - 1;
    for (size_t at = (gap + 1) & mask; self->cells[at].first; at = (at + 1) & mask) {
        if (((at - home_of(self, self->cells[at].key)) & mask) < ((at - gap) & mask)) continue;
        self->cells[gap] = self->cells[at];
        gap = at;
    }
    self->cells[gap].first = NULL;
}

bool grid_make_room(struct grid *self) {
    if (2 * self->count < self->capacity) return true;
    struct grid grown = *self;
    grown.capacity = MAX(2 * self->capacity, FIRST_CAPACITY);
    if (!(grown.cells = calloc(grown.capacity, sizeof *grown.cells))) return false;
    for (size_t i = 0; i < self->capacity; i++) {
        if (self->cells[i].first) *find(&grown, self->cells[i].key) = self->cells[i];
    }
    free(self->cells);
    *self = grown;
    return true;
}

void grid_add(struct grid *self, struct grid_item *item, tyd_point at) {
    struct grid_cell *cell = find(self, key_of(self, at));
    *item = (struct grid_item){at, cell->first, NULL};
    if (cell->first) cell->first->previous = item;
    *cell = (struct grid_cell){key_of(self, at), item};
    self->count++;
}

void grid_remove(struct grid *self, struct grid_item *item) {
    self->count--;
    if (item->next) item->next->previous = item->previous;
    if (item->previous) {
        item->previous->next = item->next;
        return;
    }
    struct grid_cell *cell = find(self, key_of(self, item->at));
    cell->first = item->next;
    if (!cell->first) vacate(self, (size_t)(cell - self->cells));
}

void grid_move(struct grid *self, struct grid_item *item, tyd_point at) {
    if (keys_match(key_of(self, at), key_of(self, item->at))) {
        item->at = at;
    } else {
        grid_remove(self, item);
        grid_add(self, item, at);
    }
}

void grid_free(struct grid *self) {
    free(self->cells);
    *self = (struct grid){.cell_size = self->cell_size};
}

static void visit_cell(const struct grid_cell *cell, tyd_point centre, double radius,
                       grid_visitor *visit, void *context) {
    for (struct grid_item *item = cell->first; item; item = item->next) {
        if (is_within(item->at, centre, radius)) visit(context, item);
    }
}

void grid_visit(const struct grid *self, tyd_point centre, double radius, grid_visitor *visit,
                void *context) {
    if (self->count == 0) return;
    double reach = radius + SLACK;
    cell_key first = key_of(self, (tyd_point){centre.x - reach, centre.y - reach});
    cell_key last = key_of(self, (tyd_point){centre.x + reach, centre.y + reach});
    if ((uint64_t)(last.x - first.x + 1) * (last.y - first.y + 1) > self->capacity) {
        for (size_t i = 0; i < self->capacity; i++)
            visit_cell(&self->cells[i], centre, radius, visit, context);
        return;
    }
    for (cell_key at = first; at.y <= last.y; at.y++) {
        for (at.x = first.x; at.x <= last.x; at.x++)
            visit_cell(find(self, at), centre, radius, visit, context);
    }
}

void grid_prefetch(const struct grid *self, tyd_point centre, double radius) {
    if (self->count == 0) return;
    cell_key first = key_of(self, (tyd_point){centre.x - radius, centre.y - radius});
    cell_key last = key_of(self, (tyd_point){centre.x + radius, centre.y + radius});
    for (uint32_t y = first.y; y <= MIN(last.y, first.y + ROWS_PREFETCHED - 1); y++) {
        __builtin_prefetch(&self->cells[home_of(self, (cell_key){first.x, y})]);
        __builtin_prefetch(&self->cells[home_of(self, (cell_key){last.x, y})]);
    }
}

void grid_drain(struct grid *self, grid_visitor *remove, void *context) {
    for (size_t i = 0; self->count > 0; i = (i + 1) & (self->capacity - 1)) {
        while (self->cells[i].first) remove(context, self->cells[i].first);
    }
}

size_t grid_visit_some(const struct grid *self, size_t first, size_t count, grid_visitor *visit,
                       void *context) {
    enum { CELLS_PER_ITEM = 32 };
    size_t at = first;
    for (size_t work = 0; at < self->capacity && work < count * CELLS_PER_ITEM; at++, work++) {
        for (struct grid_item *item = self->cells[at].first; item;
             item = item->next, work += CELLS_PER_ITEM)
            visit(context, item);
    }
    return at < self->capacity ? at : 0;
}

/* Files items by cell, and finds those near a point. The table has linear probing. */
#include "zone/grid.h"

#include <stdlib.h>

#include "common/check.h"

enum { FIRST_CAPACITY = 16, CELLS_PER_LINE = 4, ROWS_PREFETCHED = 6 };

/* A bin with more items than BIN_MAX is split into SIDE by SIDE parts, until all have left. */
enum { BIN_MAX = 48, SIDE_BITS = 2, SIDE = 1 << SIDE_BITS, DEPTH_MAX = 4 };

/* The column and row of a bin, among all of its depth. */
typedef struct {
    uint32_t x;
    uint32_t y;
} cell_key;

struct grid_cell {
    cell_key key;
    struct grid_item *first; /* NULL marks a free place */
};

/* It stands in a bin as its only item, with a depth that no item has. */
struct split {
    struct grid_item head;
    struct grid_item *parts[SIDE * SIDE];
};
enum { SPLIT = DEPTH_MAX + 1 };

static struct split *split_of(struct grid_item *first) {
    return first && first->depth == SPLIT ? CONTAINER_OF(first, struct split, head) : NULL;
}

/* Shifted to be positive, where a cast rounds down. */
static ALWAYS_INLINE uint32_t line_of(const struct grid *self, double coordinate, uint32_t depth) {
    double shifted = MIN(MAX(coordinate, -TYD_LENGTH_MAX), TYD_LENGTH_MAX) + TYD_LENGTH_MAX;
    return (uint32_t)(shifted / self->cell_size * (1 << SIDE_BITS * depth));
}

static ALWAYS_INLINE cell_key key_of(const struct grid *self, tyd_point at, uint32_t depth) {
    return (cell_key){line_of(self, at.x, depth), line_of(self, at.y, depth)};
}

static struct grid_item **part_of(struct split *self, cell_key key) {
    return &self->parts[key.y % SIDE * SIDE + key.x % SIDE];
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
static ALWAYS_INLINE struct grid_cell *find(const struct grid *self, cell_key key) {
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

static void bin_add(const struct grid *self, struct grid_item **bin, uint32_t depth,
                    struct grid_item *item);

/* Without the memory it stays whole, which is only slower. */
static void bin_split(const struct grid *self, struct grid_item **bin, uint32_t depth) {
    struct split *split = calloc(1, sizeof *split);
    if (!split) return;
    struct grid_item *each = *bin;
    split->head.depth = SPLIT;
    *bin = &split->head;
    for (struct grid_item *next; each; each = next) {
        next = each->next;
        bin_add(self, bin, depth, each);
    }
}

static void bin_add(const struct grid *self, struct grid_item **bin, uint32_t depth,
                    struct grid_item *item) {
    for (struct split *split; (split = split_of(*bin)); split->head.count++)
        bin = part_of(split, key_of(self, item->at, ++depth));
    *item = (struct grid_item){item->at, *bin, NULL, *bin ? (*bin)->count + 1 : 1, depth};
    if (*bin) (*bin)->previous = item;
    *bin = item;
    if (item->count > BIN_MAX && depth < DEPTH_MAX) bin_split(self, bin, depth);
}

static void bin_remove(const struct grid *self, struct grid_item **bin, uint32_t depth,
                       struct grid_item *item) {
    CHECK(*bin);
    struct split *split = split_of(*bin);
    uint32_t count = --(*bin)->count;
    if (split) {
        bin_remove(self, part_of(split, key_of(self, item->at, depth + 1)), depth + 1, item);
        if (count > 0) return;
        free(split);
        *bin = NULL;
        return;
    }
    if (item->next) item->next->previous = item->previous;
    *(item->previous ? &item->previous->next : bin) = item->next;
    if (*bin) (*bin)->count = count;
}

void grid_add(struct grid *self, struct grid_item *item, tyd_point at) {
    cell_key key = key_of(self, at, 0);
    struct grid_cell *cell = find(self, key);
    cell->key = key;
    item->at = at;
    bin_add(self, &cell->first, 0, item);
    self->count++;
}

void grid_remove(struct grid *self, struct grid_item *item) {
    struct grid_cell *cell = find(self, key_of(self, item->at, 0));
    bin_remove(self, &cell->first, 0, item);
    if (!cell->first) vacate(self, (size_t)(cell - self->cells));
    self->count--;
}

void grid_move(struct grid *self, struct grid_item *item, tyd_point at) {
    if (keys_match(key_of(self, at, item->depth), key_of(self, item->at, item->depth))) {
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

typedef struct {
    const struct grid *grid;
    tyd_point centre;
    const double *radius;
    grid_visitor *visit;
    void *context;
} search;

/* The bins of one depth that the search's circle may touch. */
typedef struct {
    cell_key first;
    cell_key last;
} key_range;

static ALWAYS_INLINE key_range range_of(const search *self, uint32_t depth) {
    double reach = *self->radius + SLACK;
    tyd_point at = self->centre;
    return (key_range){key_of(self->grid, (tyd_point){at.x - reach, at.y - reach}, depth),
                       key_of(self->grid, (tyd_point){at.x + reach, at.y + reach}, depth)};
}

static void visit_parts(const search *self, struct split *split, cell_key key, uint32_t depth);

static inline void visit_bin(const search *self, struct grid_item *first, cell_key key,
                             uint32_t depth) {
    if (UNLIKELY(split_of(first))) {
        visit_parts(self, split_of(first), key, depth + 1);
        return;
    }
    for (struct grid_item *item = first; item; item = item->next) {
        if (is_within(item->at, self->centre, *self->radius)) self->visit(self->context, item);
    }
}

static cell_key clamped(cell_key key, cell_key low) {
    return (cell_key){MIN(MAX(key.x, low.x), low.x + SIDE - 1),
                      MIN(MAX(key.y, low.y), low.y + SIDE - 1)};
}

static void visit_parts(const search *self, struct split *split, cell_key key, uint32_t depth) {
    cell_key low = {key.x * SIDE, key.y * SIDE};
    cell_key nearest = clamped(key_of(self->grid, self->centre, depth), low);
    visit_bin(self, *part_of(split, nearest), nearest, depth);
    key_range range = range_of(self, depth);
    cell_key first = clamped(range.first, low), last = clamped(range.last, low);
    for (cell_key at = first; at.y <= last.y; at.y++) {
        for (at.x = first.x; at.x <= last.x; at.x++) {
            if (!keys_match(at, nearest)) visit_bin(self, *part_of(split, at), at, depth);
        }
    }
}

void grid_visit(const struct grid *self, tyd_point centre, const double *radius,
                grid_visitor *visit, void *context) {
    if (self->count == 0) return;
    const search all = {self, centre, radius, visit, context};
    cell_key middle = key_of(self, centre, 0);
    visit_bin(&all, find(self, middle)->first, middle, 0);
    key_range range = range_of(&all, 0);
    cell_key first = range.first, last = range.last;
    if ((uint64_t)(last.x - first.x + 1) * (last.y - first.y + 1) > self->capacity) {
        for (const struct grid_cell *each = self->cells; each < self->cells + self->capacity;
             each++) {
            if (!keys_match(each->key, middle)) visit_bin(&all, each->first, each->key, 0);
        }
        return;
    }
    for (cell_key at = first; at.y <= last.y; at.y++) {
        for (at.x = first.x; at.x <= last.x; at.x++) {
            if (!keys_match(at, middle)) visit_bin(&all, find(self, at)->first, at, 0);
        }
    }
}

void grid_prefetch(const struct grid *self, tyd_point centre, double radius) {
    if (self->count == 0) return;
    key_range range = range_of(&(search){self, centre, .radius = &radius}, 0);
    cell_key first = range.first, last = range.last;
    for (uint32_t y = first.y; y <= MIN(last.y, first.y + ROWS_PREFETCHED - 1); y++) {
        __builtin_prefetch(&self->cells[home_of(self, (cell_key){first.x, y})]);
        __builtin_prefetch(&self->cells[home_of(self, (cell_key){last.x, y})]);
    }
}

static struct grid_item *any_item(struct grid_item *first) {
    for (struct split *split; (split = split_of(first));) {
        struct grid_item **part = split->parts;
        while (!*part) part++;
        first = *part;
    }
    return first;
}

void grid_drain(struct grid *self, grid_visitor *remove, void *context) {
    for (size_t i = 0; self->count > 0; i = (i + 1) & (self->capacity - 1)) {
        while (self->cells[i].first) remove(context, any_item(self->cells[i].first));
    }
}

size_t grid_visit_some(const struct grid *self, size_t first, size_t count, grid_visitor *visit,
                       void *context) {
    enum { CELLS_PER_ITEM = 32 };
    const search all = {self, {0, 0}, &(double){2 * TYD_LENGTH_MAX}, visit, context};
    size_t at = first;
    for (size_t work = 0; at < self->capacity && work < count * CELLS_PER_ITEM; at++, work++) {
        const struct grid_cell *cell = &self->cells[at];
        visit_bin(&all, cell->first, cell->key, 0);
        if (cell->first) work += (size_t)cell->first->count * CELLS_PER_ITEM;
    }
    return at < self->capacity ? at : 0;
}

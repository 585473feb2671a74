/* Open addressing with linear probing. Removal closes the gap, so there are no tombstones. */
#include "base/map.h"

#include <stdlib.h>

#include "base/pages.h"
#include "base/random.h"

enum { FIRST_CAPACITY = 16 };

static size_t home_of(const map *self, uint32_t scope, uint64_t key) {
    return hash_mix(key + hash_mix(scope)) & (self->capacity - 1);
}

/* The key's cell, or the empty one where it belongs. */
static map_cell *probe(const map *self, uint32_t scope, uint64_t key) {
    for (size_t at = home_of(self, scope, key);; at = (at + 1) & (self->capacity - 1)) {
        map_cell *cell = &self->cells[at];
        if (!cell->value || (cell->key == key && cell->scope == scope)) return cell;
    }
}

/* Look-ups fall all over a large one, so it is worth huge pages. */
static map_cell *cells_new(size_t capacity) {
    size_t size = capacity * sizeof(map_cell);
    return size < HUGE_PAGE ? calloc(1, size) : pages_map(size, false);
}

static void cells_free(const map *self) {
    size_t size = self->capacity * sizeof(map_cell);
    size < HUGE_PAGE ? free(self->cells) : (void)munmap(self->cells, size);
}

static bool grow(map *self) {
    map larger = {.capacity = self->capacity ? 2 * self->capacity : FIRST_CAPACITY,
                  .count = self->count};
    larger.cells = cells_new(larger.capacity);
    if (!larger.cells) return false;
    for (size_t i = 0; i < self->capacity; i++) {
        map_cell cell = self->cells[i];
        if (cell.value) *probe(&larger, cell.scope, cell.key) = cell;
    }
    cells_free(self);
    *self = larger;
    return true;
}

uint32_t map_get(const map *self, uint32_t scope, uint64_t key) {
    return self->count ? probe(self, scope, key)->value : 0;
}

bool map_put(map *self, uint32_t scope, uint64_t key, uint32_t value) {
    if (!map_get(self, scope, key)) {
        if (2 * (self->count + 1) > self->capacity && !grow(self)) return false;
        self->count++;
    }
    *probe(self, scope, key) = (map_cell){key, scope, value};
    return true;
}

void map_remove(map *self, uint32_t scope, uint64_t key) {
    if (!map_get(self, scope, key)) return;
    size_t mask = self->capacity - 1;
    size_t gap = (size_t)(probe(self, scope, key) - self->cells);
    for (size_t at = (gap + 1) & mask; self->cells[at].value; at = (at + 1) & mask) {
        size_t home = home_of(self, self->cells[at].scope, self->cells[at].key);
        if (((at - home) & mask) < ((at - gap) & mask)) continue;
        self->cells[gap] = self->cells[at];
        gap = at;
    }
    self->cells[gap].value = 0;
    self->count--;
}

void map_free(map *self) {
    cells_free(self);
    *self = (map){0};
}

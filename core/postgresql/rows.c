/* A list of rows, with an index by hash. */
#include "postgresql/rows.h"

#include "common/array.h"

static uint64_t hash_of(const pg_rows *self, tyd_bytes key) {
    uint64_t hash = self->seed;
    for (size_t i = 0; i < key.size; i++) {
        hash = (hash ^ ((const uint8_t *)key.data)[i]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

/* A key whose hash is taken has the next that is free, which is left in `hash`. */
static pg_row *find(const pg_rows *self, key_space space, tyd_bytes key, uint64_t *hash) {
    *hash = hash_of(self, key);
    for (uint32_t place; (place = map_get(&self->places, space, *hash)); ++*hash) {
        if (keys_compare(self->items[place - 1].entry.key, key) == 0)
            return &self->items[place - 1];
    }
    return NULL;
}

pg_row *pg_rows_find(const pg_rows *self, key_space space, tyd_bytes key) {
    return find(self, space, key, &(uint64_t){0});
}

static void free_entry(pg_rows *self, const tyd_entry *entry) {
    self->bytes -= entry->key.size + entry->value.size;
    free((void *)entry->key.data);
}

bool pg_rows_set(pg_rows *self, key_space space, const tyd_entry *entry, pg_row_state state) {
    uint64_t hash;
    pg_row *row = find(self, space, entry->key, &hash);
    size_t size = entry->key.size + entry->value.size;
    char *block = malloc(MAX(size, 1));
    if (!block || (!row && !(ARRAY_EXTEND(self->items, self->count) &&
                             map_put(&self->places, space, hash, (uint32_t)self->count + 1)))) {
        free(block);
        return false;
    }
    tyd_writer copy = tyd_writer_of(block, size);
    tyd_write_bytes(&copy, entry->key);
    tyd_write_bytes(&copy, entry->value);
    pg_row made = {
        {{block, entry->key.size}, {block + entry->key.size, entry->value.size}, entry->version},
        space,
        state};
    if (row) free_entry(self, &row->entry);
    *(row ? row : &self->items[self->count++]) = made;
    self->bytes += size;
    return true;
}

void pg_rows_clear(pg_rows *self) {
    for (size_t i = 0; i < self->count; i++) free_entry(self, &self->items[i].entry);
    free(self->items);
    map_free(&self->places);
    *self = (pg_rows){.seed = self->seed};
}

static int by_space_and_key(const void *left, const void *right) {
    const pg_row *a = left, *b = right;
    if (a->space != b->space) return a->space < b->space ? -1 : 1;
    return keys_compare(a->entry.key, b->entry.key);
}

static bool is_in(const pg_row *row, const key_range *range) {
    return row->space == range->space && key_starts_with(row->entry.key, range->prefix) &&
           (range->after.size == 0 || keys_compare(row->entry.key, range->after) > 0);
}

pg_row *pg_rows_sort_changes(const pg_rows *self, const key_range *range, size_t *count) {
    pg_row *changes = malloc(MAX(self->count, 1) * sizeof *changes);
    *count = 0;
    if (!changes) return NULL;
    for (size_t i = 0; i < self->count; i++) {
        const pg_row *each = &self->items[i];
        if (each->state >= ROW_PUT && (!range || is_in(each, range))) changes[(*count)++] = *each;
    }
    qsort(changes, *count, sizeof *changes, by_space_and_key);
    return changes;
}

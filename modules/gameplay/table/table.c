/* Keeps and finds a table's rows. */
#include "table/table.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/array.h"
#include "table/schema.h"

tyd_table *table_create(const struct schema *schema, const char *path) {
    tyd_table *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    atomic_init(&self->holders, 1);
    self->layout = schema->layout;
    self->row_size = schema->def.row_size;
    self->name = bump_copy(&self->memory, schema->name, strlen(schema->name));
    if (path) self->path = bump_copy(&self->memory, path, strlen(path));
    self->marks = bump_take(&self->memory, schema->column_count);
    if (self->name && self->marks && !path == !self->path) return self;
    table_release(self);
    return NULL;
}

tyd_table *table_retain(tyd_table *self) {
    atomic_fetch_add(&self->holders, 1);
    return self;
}

void table_release(tyd_table *self) {
    if (!self || atomic_fetch_sub(&self->holders, 1) > 1) return;
    free(self->rows);
    free(self->origins);
    free(self->references);
    word_index_free(&self->by_key);
    bump_free(&self->memory);
    free(self);
}

void *table_add_row(tyd_table *self, cell_place where) {
    if (!array_extend(&self->rows, self->count, self->row_size) ||
        !ARRAY_EXTEND(self->origins, self->count))
        return NULL;
    self->origins[self->count] = (struct row_origin){"", where.sheet, .line = where.row};
    return memset(self->rows + self->count++ * self->row_size, 0, self->row_size);
}

size_t table_index_of(const tyd_table *self, const char *key) {
    return (size_t)(self && key ? word_index_get(&self->by_key, key) : 0) - 1;
}

integer_key key_of_integer(int64_t key) {
    integer_key out;
    snprintf(out.text, sizeof out.text, "%" PRId64, key);
    return out;
}

size_t tyd_table_count(const tyd_table *table) {
    return table ? table->count : 0;
}

const void *tyd_table_row(const tyd_table *table, size_t index) {
    return table && index < table->count ? table->rows + index * table->row_size : NULL;
}

const char *tyd_table_key(const tyd_table *table, size_t index) {
    return table && index < table->count ? table->origins[index].key : NULL;
}

const void *tyd_table_find(const tyd_table *table, const char *key) {
    return tyd_table_row(table, table_index_of(table, key));
}

const void *tyd_table_find_integer(const tyd_table *table, int64_t key) {
    return tyd_table_find(table, key_of_integer(key).text);
}

const char *tyd_table_path(const tyd_table *table) {
    return table ? table->path : NULL;
}

const char *tyd_table_passed_over(const tyd_table *table) {
    return table ? table->passed_over : NULL;
}

/* Fills a table's rows from cells, and checks what spans them. */
#include "table/builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "table/cell.h"

enum { ROWS_MAX = 1 << 20, TABLE_BYTES_MAX = 1 << 30, LIST_SIZE = 1000, ITEM_SIZE = 200 };

bool builder_begin(builder *self, const struct schemas *schemas, const struct schema *schema,
                   const char *path, problems *faults) {
    *self = (builder){.schemas = schemas, .schema = schema, .faults = faults};
    tyd_table *table = self->table = table_create(schema, path);
    if (!problems_need(faults, (place){path, 0}, table)) return false;
    self->row.file = table->path;
    return true;
}

void builder_enter_sheet(builder *self, const char *name) {
    self->row.sheet = builder_need(self, bump_copy(&self->table->memory, name, strlen(name)));
    builder_list(self, &self->table->sheets, "\"%.128s\"", name);
}

void builder_list(builder *self, char **list, const char *format, ...) {
    if (!*list && !(*list = builder_need(self, bump_take(&self->table->memory, LIST_SIZE)))) return;
    char item[ITEM_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(item, sizeof item, format, values);
    va_end(values);
    for (char *at = item; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f) *at = ' ';
    }
    const char *twin = strstr(*list, item);
    size_t used = strlen(*list), size = strlen(item);
    if ((twin && strchr(",", twin[size])) || (used > 0 && (*list)[used - 1] == '.')) return;
    bool fits = used + size + strlen(", , ...") < LIST_SIZE;
    snprintf(*list + used, LIST_SIZE - used, "%s%s", used ? ", " : "", fits ? item : "...");
}

static void add_key(builder *self, const char *key) {
    tyd_table *table = self->table;
    size_t index = table_index_of(table, key);
    if (index != SIZE_MAX) {
        struct row_origin earlier = table->origins[index];
        bool is_near = earlier.sheet == self->row.sheet;
        cell_complain(self, 0, "\"%s\" is in row %d%s%.128s%s already; keep one of them", key,
                      earlier.line, is_near ? "" : " of the sheet \"", is_near ? "" : earlier.sheet,
                      is_near ? "" : "\"");
        return;
    }
    if (list_position("total|totals|sum|合计|总计", span_of(key)) >= 0) {
        tyd_row_warning(self, NULL,
                        "\"%s\" is read as a row; if it is a row of totals, start it with #", key);
    }
    table->origins[table->count - 1].key = key;
    if (!word_index_add(&table->by_key, key, (uint32_t)table->count)) builder_need(self, NULL);
}

static void fill_row(builder *self) {
    tyd_table *table = self->table;
    if (table->count == ROWS_MAX || table->count * table->row_size >= TABLE_BYTES_MAX) {
        place_complain(self->faults, self->row, NULL,
                       "a table may have %d rows at most, which fill up to 1 GiB", ROWS_MAX);
        self->is_over = true;
        return;
    }
    char *row = builder_need(self, table_add_row(table, self->row));
    if (row) table->origins[table->count - 1].marks = self->row_marks;
    for (size_t i = 0; i < self->schema->column_count && !self->is_over; i++) {
        const char *name = cell_read(self, i, row);
        if (i == 0 && name) add_key(self, name);
    }
    if (self->schema->def.check && !self->is_over) self->schema->def.check(self, row);
}

void builder_add_row(builder *self, int line) {
    bool is_blank = true;
    for (size_t i = 0; i < self->schema->column_count; i++)
        is_blank &= self->cells[i].text.size == 0;
    self->row.row = line;
    if (!is_blank && !self->is_over) fill_row(self);
    memset(self->cells, 0, self->schema->column_count * sizeof *self->cells);
}

static bool index_column(const builder *self, size_t column, word_index *names) {
    for (size_t i = 0; i < self->table->count; i++) {
        tyd_names list;
        const char *row = tyd_table_row(self->table, i);
        memcpy(&list, row + self->schema->columns[column].offset, sizeof list);
        for (size_t j = 0; j < list.count; j++) {
            const char *name = list.items[j];
            if (!word_index_get(names, name) && !word_index_add(names, name, 1)) return false;
        }
    }
    return true;
}

static void check_mentions(builder *self, size_t column) {
    const char *lister = self->schema->columns[column].column;
    word_index listed = {0};
    if (!index_column(self, column_named(self, lister), &listed)) builder_need(self, NULL);
    for (size_t i = 0; i < self->mention_count && !self->is_over; i++) {
        const struct reference *mention = &self->mentions[i];
        if (mention->column != column || word_index_get(&listed, mention->key)) continue;
        place_warn(self->faults, mention->where, self->schema->columns[column].name,
                   "no row has \"%s\" in its %s", mention->key, lister);
    }
    word_index_free(&listed);
}

tyd_table *builder_finish(builder *self) {
    for (size_t i = 0; i < self->schema->column_count && self->mentions; i++) {
        if (self->schema->columns[i].column) check_mentions(self, i);
    }
    free(self->mentions);
    return self->table;
}

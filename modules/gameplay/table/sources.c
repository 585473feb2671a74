/* Tells a source's format, and puts its tables in the draft. */
#include "table/sources.h"

#include <stdlib.h>

#include "common/input/text_file.h"
#include "table/book.h"
#include "table/naming.h"
#include "table/reader.h"

void shelf_put(const shelf *self, tyd_table *table, tyd_bytes text) {
    self->draft->lacks_a_file |= !table;
    if (!table) return;
    table->is_from_file = !text.data;
    char *copy = text.data ? bump_copy(&table->memory, text.data, text.size) : NULL;
    if (text.data && problems_need(self->faults, (place){table->path, 0}, copy))
        table->text = tyd_bytes_of(copy, text.size);
    const struct schema *schema = schemas_find(self->schemas, table->name);
    for (size_t i = 0; i < schema->column_count; i++) table->marks[i] |= file_marks(table->path);
    library_put(self->draft, table, self->faults);
}

static void read_named(const shelf *self, book *open, const tyd_table_source *source,
                       bool is_by_name) {
    const struct schema *schema =
        table_named(self->schemas, source->table, open->path, self->faults);
    if (schema && !is_by_name) book_offer(open, schema);
    bool is_there = schema && book_has(open, schema);
    if (schema && !is_there)
        problems_add(self->faults, (place){open->path, 0},
                     "no sheet is named after the table \"%s\"", schema->name);
    shelf_put(self, is_there ? book_read(open, schema) : NULL, source->text);
    if (is_there && !open->is_by_names && !open->file.has_failed) book_warn_of_rest(open);
}

static void read_all(const shelf *self, book *open, tyd_bytes text) {
    bool has_any = false;
    book_guess(open);
    FOR_EACH_SCHEMA (self) {
        if (!book_has(open, each)) continue;
        shelf_put(self, book_read(open, each), text);
        has_any = true;
    }
    self->draft->lacks_a_file |= !has_any;
    if (open->file.has_failed) return;
    has_any ? book_warn_of_rest(open) : refuse_unnamed(self->schemas, open->path, self->faults);
}

void shelf_read(const shelf *self, tyd_table_source source, bool is_by_name) {
    if (!source.path) source.path = source.table ? source.table : "table";
    tyd_bytes bytes = file_read((text_source){source.path, .bytes = source.text}, self->faults);
    book open = {0};
    if (bytes.data && !file_is_archive(bytes) && !file_ends_in(source.path, WORKBOOK_ENDINGS)) {
        shelf_put(self, text_source_read(self->schemas, &source, bytes, self->faults), source.text);
    } else if (!bytes.data || !book_open(&open, self->schemas, bytes, source.path, self->faults)) {
        shelf_put(self, NULL, source.text);
    } else if (source.table) {
        read_named(self, &open, &source, is_by_name);
    } else {
        read_all(self, &open, source.text);
    }
    book_close(&open);
    free((void *)bytes.data);
}

void library_read(struct library *draft, const struct schemas *schemas,
                  const tyd_table_source *source, problems *faults) {
    shelf_read(&(shelf){draft, schemas, faults}, *source, false);
}

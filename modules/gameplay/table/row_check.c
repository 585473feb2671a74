/* Says where in a row a problem is. */
#include "table/row_check.h"

#include <stdio.h>

enum { MESSAGE_SIZE = 600 };

place place_at(const builder *self, int line) {
    return (place){self->table->path, line};
}

void *builder_need(builder *self, void *block) {
    self->is_over |= !block;
    return problems_need(self->faults, place_at(self, 0), block);
}

static TYD_PRINTF(4, 0) void report(builder *self, size_t column, bool is_warning,
                                    const char *format, va_list values) {
    cell *at = &self->cells[column];
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, values);
    at->is_wrong |= !is_warning;
    (is_warning ? problems_warn : problems_add)(self->faults,
                                                place_at(self, at->line ? at->line : self->line),
                                                "%s: %s", self->table->labels[column], message);
}

void cell_complain(builder *self, size_t column, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(self, column, false, format, values);
    va_end(values);
}

size_t column_named(const builder *self, const char *name) {
    int column = name ? schema_column(self->schema, span_of(name)) : NO_COLUMN;
    return column == NO_COLUMN ? 0 : (size_t)column;
}

void tyd_row_error(tyd_row_check *check, const char *column, const char *format, ...) {
    size_t index = column_named(check, column);
    va_list values;
    va_start(values, format);
    if (!check->cells[index].is_wrong) report(check, index, false, format, values);
    va_end(values);
}

void tyd_row_warning(tyd_row_check *check, const char *column, const char *format, ...) {
    for (size_t i = 0; i < check->schema->column_count; i++) {
        if (check->cells[i].is_wrong) return; /* the row is not what was meant */
    }
    va_list values;
    va_start(values, format);
    report(check, column_named(check, column), true, format, values);
    va_end(values);
}

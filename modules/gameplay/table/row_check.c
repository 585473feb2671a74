/* Says where in a row a problem is. */
#include "table/row_check.h"

cell_place place_of_row(const builder *self, int line) {
    return (cell_place){self->row.file, self->row.sheet, .row = line};
}

cell_place place_of_cell(const builder *self, size_t column) {
    const cell *at = &self->cells[column];
    return (cell_place){self->row.file, self->row.sheet, at->line ? at->line : self->row.row,
                        at->column};
}

void *builder_need(builder *self, void *block) {
    self->is_over |= !block;
    return problems_need(self->faults, (place){self->row.file, 0}, block);
}

static TYD_PRINTF(4, 0) void report(builder *self, size_t column, bool is_warning,
                                    const char *format, va_list values) {
    self->cells[column].is_wrong |= !is_warning;
    place_report(self->faults, is_warning, place_of_cell(self, column),
                 self->schema->columns[column].name, format, values);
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

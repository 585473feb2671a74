/* A row's field of any kind, for code that knows a table only by its columns. */
#pragma once

#include <string.h>
#include <tickyard/table.h>

typedef union {
    const char *text; /* or a name */
    int64_t integer;  /* of either size; or a tyd_fixed, a tyd_duration or a choice */
    double real;
    bool truth;
    tyd_names names;
    tyd_integers integers;
    tyd_doubles doubles;
} table_field;

static inline table_field table_field_of(const tyd_column_def *column, const void *row) {
    table_field field = {0};
    memcpy(&field, (const char *)row + column->offset, column->size);
    if (column->size != sizeof(int32_t)) return field;
    int32_t narrow;
    memcpy(&narrow, &field, sizeof narrow);
    return (table_field){.integer = narrow};
}

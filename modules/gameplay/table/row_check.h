/* The row that is being built, and complaints about it. */
#pragma once

#include "table/schema.h"
#include "table/table.h"

typedef struct cell {
    span text;  /* trimmed; empty if the cell is blank */
    int line;   /* 0 for the row's */
    int column; /* of its sheet, from 1; or 0 */
    uint8_t traits;
    bool is_wrong;
    bool is_spread;          /* its column spans several of the sheet's */
    const struct cell *next; /* of those, the next that is not blank */
} cell;

/* To a game's check, this is a tyd_row_check. */
typedef struct tyd_row_check {
    const struct schemas *schemas;
    const struct schema *schema;
    tyd_table *table;
    problems *faults;
    bool point_is_decimal;
    bool is_over; /* it is out of memory, or of rows */
    cell_place row;
    uint8_t row_marks;
    cell cells[COLUMNS_MAX];    /* the format fills these in for each row */
    struct reference *mentions; /* of what another column should list */
    size_t mention_count;
} builder;

void cell_complain(builder *self, size_t column, const char *format, ...) TYD_PRINTF(3, 4);
void *builder_need(builder *self, void *block);
cell_place place_of_row(const builder *self, int line);
cell_place place_of_cell(const builder *self, size_t column);
size_t column_named(const builder *self, const char *name);

/* The row that is being built, and complaints about it. */
#pragma once

#include "table/schema.h"
#include "table/table.h"

typedef struct {
    span text; /* trimmed; empty if the cell is blank */
    int line;  /* 0 for the row's */
    bool is_wrong;
} cell;

/* To a game's check, this is a tyd_row_check. */
typedef struct tyd_row_check {
    const struct schemas *schemas;
    const struct schema *schema;
    tyd_table *table;
    problems *faults;
    bool point_is_decimal;
    bool is_over; /* it is out of memory, or of rows */
    int line;
    cell cells[COLUMNS_MAX];    /* the format fills these in for each row */
    struct reference *mentions; /* of what another column should list */
    size_t mention_count;
} builder;

void cell_complain(builder *self, size_t column, const char *format, ...) TYD_PRINTF(3, 4);
void *builder_need(builder *self, void *block);
place place_at(const builder *self, int line);
size_t column_named(const builder *self, const char *name);

/* Turns rows of text, from a file of any format, into a table. */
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

/* False after adding a problem. */
bool builder_begin(builder *self, const struct schemas *schemas, const struct schema *schema,
                   const char *path, problems *faults);

/* Has messages call a column this, in place of its name. */
void builder_label(builder *self, int column, const char *label);

/* Takes the cells, unless all are blank, and clears them. */
void builder_add_row(builder *self, int line);

/* The table, faults or not, for the caller to release. */
tyd_table *builder_finish(builder *self);

/* For cell.c. */
void cell_complain(builder *self, size_t column, const char *format, ...) TYD_PRINTF(3, 4);
void *builder_need(builder *self, void *block);

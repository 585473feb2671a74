/* Finds the row of a sheet that names a table's columns. */
#pragma once

#include "sheet/cells.h"
#include "table/schema.h"

/* Delimited text, or a workbook's cells. */
typedef struct {
    const char *text;
    const sheet_cells *cells;
} sheet;

typedef struct {
    sheet source;
    char delimiter;
    int names_row;
    size_t rows_above; /* that are not blank */
    int fit;           /* how many of the columns it has, or 0 without the key's */
    bool is_too_wide;  /* a row has too many cells, and no headings come before it */
} survey;

/* Takes the best of the first 100 rows that are not blank, with the best delimiter. */
survey survey_sheet(sheet source, const struct schema *schema, const char *path, problems *faults);

records_outcome survey_walk(const survey *self, record_fn *take, void *context);
int survey_fit(const struct schema *schema, const record *row);

/* Splits delimited text into rows of cells, with libcsv. */
#pragma once

#include "common/input/words.h"

/* Excel has this many columns. */
enum { CELLS_MAX = 16384 };

typedef struct {
    int row; /* as a spreadsheet numbers it */
    size_t count;
    const span *cells; /* trimmed, with the blank ones at the end */
} record;

/* Returns whether to go on. */
typedef bool record_fn(void *context, const record *row);

typedef struct {
    const char *fault; /* why it stopped early, or NULL */
    bool lacked_memory;
    int row;
    size_t column;
} records_outcome;

/* Calls `take` for each row that is not blank. */
records_outcome records_split(const char *text, char delimiter, record_fn *take, void *context);

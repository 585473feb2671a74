/* A row of a sheet, from delimited text or from a workbook. */
#pragma once

#include "common/input/words.h"

/* Excel has this many. */
enum { CELLS_MAX = 16384, SHEET_ROWS_MAX = 1 << 20 };

/* What only a workbook knows of a cell. Each cell of a merged one has the same text. */
enum {
    CELL_JOINS_LEFT = 1 << 0,
    CELL_JOINS_ABOVE = 1 << 1,
    CELL_IS_DATE = 1 << 2,     /* or a time */
    CELL_IS_GROUPED = 1 << 3,  /* a number that is shown as 101,102 */
    CELL_HAS_FAILED = 1 << 4,  /* a formula, such as one that gives #REF! */
    CELL_LACKS_VALUE = 1 << 5, /* a formula that was never worked out */
};

typedef struct {
    int row; /* as a spreadsheet numbers it */
    size_t count;
    const span *cells;     /* trimmed, and each ends in a zero */
    const uint8_t *traits; /* or NULL */
} record;

/* Past the last, these are blank. */
static inline span record_cell(const record *self, size_t position) {
    return position < self->count ? self->cells[position] : (span){"", 0};
}

static inline uint8_t record_traits(const record *self, size_t position) {
    return self->traits && position < self->count ? self->traits[position] : 0;
}

/* Is given each row that is not blank. Returns whether to go on. */
typedef bool record_fn(void *context, const record *row);

typedef struct {
    const char *fault; /* why it stopped early, or NULL */
    bool lacked_memory;
    int row;
    size_t column;
} records_outcome;

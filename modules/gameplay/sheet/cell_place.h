/* Where a cell is. */
#pragma once

#include <stddef.h>

/* Each part but the file may be zero. */
typedef struct {
    const char *file;
    const char *sheet; /* of a workbook */
    int row;           /* or line */
    int column;        /* from 1 */
} cell_place;

/* `position` is from 0. */
static inline cell_place place_in_row(cell_place row, size_t position) {
    row.column = (int)position + 1;
    return row;
}

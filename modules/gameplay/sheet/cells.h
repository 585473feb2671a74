/* The cells of a workbook's sheet that are not blank. */
#pragma once

#include "common/bump_allocator.h"
#include "sheet/place_report.h"
#include "sheet/record.h"

typedef struct {
    const char *text;
    uint32_t size;
    int row;
    uint16_t position;
    uint8_t traits;
} filled_cell;

/* Its bounds are in it. Positions are from 0. */
typedef struct {
    int top, bottom;
    uint16_t left, right;
} cell_area;

/* Zero is empty. */
typedef struct {
    filled_cell *cells; /* row by row */
    size_t count;
    bump_allocator texts; /* those that its workbook does not hold */
} sheet_cells;

/* Gives each cell of these areas the text of its first. False after adding a problem. */
bool cells_merge(sheet_cells *self, const cell_area *areas, size_t count, cell_place sheet,
                 problems *faults);

/* How large it would be as CSV. */
size_t cells_weight(const sheet_cells *self);

records_outcome cells_walk(const sheet_cells *self, record_fn *take, void *context);
void cells_free(sheet_cells *self);

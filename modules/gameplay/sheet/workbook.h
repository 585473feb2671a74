/* An .xlsx file: its sheets by name, and each one's cells when they are asked for. */
#pragma once

#include "sheet/worksheet.h"

typedef struct {
    const char *name;
    bool is_hidden;
    const char *part;        /* NULL for a chart */
    size_t unpacked, weight; /* its shares of the limits, once it has been read */
} workbook_sheet;

typedef struct {
    archive file;
    workbook_sheet *sheets;
    size_t sheet_count;
    const char *texts_part, *styles_part; /* NULL once read, or if it has none */
    worksheet_setting setting;
    size_t weight; /* of the sheets that have been read */
    bool has_failed;
    bump_allocator memory;
} workbook;

/* `bytes` must outlast it. False after adding a problem; close it either way. */
bool workbook_open(workbook *self, tyd_bytes bytes, const char *path, problems *faults);
void workbook_close(workbook *self);

/* The cells last no longer than the workbook. False after adding a problem, and then for every
 * other sheet. Free it either way. */
bool workbook_read(workbook *self, size_t index, sheet_cells *into);

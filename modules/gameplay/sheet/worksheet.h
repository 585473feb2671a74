/* Reads the part that holds one sheet. */
#pragma once

#include "sheet/cells.h"
#include "sheet/rich_text.h"
#include "sheet/styles.h"

/* What all the sheets of a workbook depend on. */
typedef struct {
    shared_texts texts;
    styles styles;
    bool is_from_1904;
    bool awaits_calculation; /* the program that wrote it left its formulas to the spreadsheet */
} worksheet_setting;

/* The cells need `setting` for its texts. False after adding a problem; free it either way. */
bool worksheet_read(sheet_cells *into, archive *from, const char *part_name, const char *sheet,
                    const worksheet_setting *setting);

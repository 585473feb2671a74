/* Turns rows of text, from a file of any format, into a table. */
#pragma once

#include "table/row_check.h"

/* False after adding a problem. */
bool builder_begin(builder *self, const struct schemas *schemas, const struct schema *schema,
                   const char *path, problems *faults);

/* The rows that follow are from this sheet of a workbook. */
void builder_enter_sheet(builder *self, const char *name);

/* Adds an item to one of the table's lists for people, unless it is there. A long list is cut. */
void builder_list(builder *self, char **list, const char *format, ...) TYD_PRINTF(3, 4);

/* Takes the cells, unless all are blank, and clears them. */
void builder_add_row(builder *self, int line);

/* The table, faults or not, for the caller to release. */
tyd_table *builder_finish(builder *self);

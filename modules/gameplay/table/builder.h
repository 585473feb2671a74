/* Turns rows of text, from a file of any format, into a table. */
#pragma once

#include "table/row_check.h"

/* False after adding a problem. */
bool builder_begin(builder *self, const struct schemas *schemas, const struct schema *schema,
                   const char *path, problems *faults);

/* Has messages call a column this, in place of its name. */
void builder_label(builder *self, int column, const char *label);

/* Takes the cells, unless all are blank, and clears them. */
void builder_add_row(builder *self, int line);

/* The table, faults or not, for the caller to release. */
tyd_table *builder_finish(builder *self);

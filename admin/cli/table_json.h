/* Shows a table as it was read. */
#pragma once

#include <stdio.h>
#include <tickyard/table.h>

/* One line of JSON: an object with the list of rows under the table's name. */
void table_print_json(FILE *stream, const tyd_export_def *export, const tyd_table *table);

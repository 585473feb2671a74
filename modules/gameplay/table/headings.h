/* Matches a sheet's headings to a table's columns. */
#pragma once

#include "table/layout.h"

/* For a survey that has found the names. False after adding a problem that every row would be
 * refused for; free it either way. */
bool headings_read(builder *into, layout *plan, survey found);
void headings_free(layout *plan);

/* The rows round a sheet's names: of types, of comments and of marks, in any order. */
#pragma once

#include "table/layout.h"

/* How many rows on each side of the names can be headings. */
enum { HEADING_ROWS_NEAR = 6 };

/* `rows[names]` is the names. Sets the layout's marks and its last row of headings. */
void heading_rows_study(builder *into, layout *plan, const record *rows, size_t count,
                        size_t names);

/* The cell that makes a row a comment, or SIZE_MAX. */
size_t row_comment_mark(const layout *plan, const record *row);

/* Whether a column of numbers has one in this row. */
bool row_has_number(const builder *into, const layout *plan, const record *row);

/* How a row compares with the names. */
typedef enum { NAMES_NONE, NAMES_REPEATED, NAMES_REORDERED } names_likeness;
names_likeness row_likeness(const builder *into, const layout *plan, const record *row);

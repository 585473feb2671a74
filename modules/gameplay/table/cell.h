/* Reads one cell into its field. */
#pragma once

#include "table/row_check.h"

/* A cell that is wrong is reported, and leaves the field empty. Returns its text as a key, if it is
 * a name or it is an integer that is used as one, or else NULL. */
const char *cell_read(builder *self, size_t column, char *row);

/* Keeps a name from a cell's text, to be checked as any reference is. NULL if memory runs out. */
const char *cell_refer(builder *self, size_t column, span name, const struct referent *to);

/* Says more of what a list in this row refers to than its column can. */
void cell_redirect(builder *self, tyd_names names, const struct referent *to);

/* Why a formula's cell, such as #REF!, has no value; or NULL. */
const char *cell_formula_fault(span text, uint8_t traits);

/* A text field as a list, which is empty if it is a placeholder. */
span cell_list(const char *text);

/* With or without a unit, whether or not a column could take it. */
bool cell_is_number(span text);
bool cell_is_boolean(span text);

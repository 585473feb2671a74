/* Reads files into a library's draft. These block. The draft is fit to share only if it then passes
 * library_check, with no problem from any of them. */
#pragma once

#include "table/library.h"

void library_read(struct library *draft, const struct schemas *schemas,
                  const tyd_table_source *source, problems *faults);

#define TEXT_ENDINGS "csv|tsv|txt|json|jsonc"
#define WORKBOOK_ENDINGS "xlsx|xlsm"
#define OTHER_ENDINGS "xlsb|xls|ods|numbers" /* which are refused */

/* Where tables go as they are read. */
typedef struct {
    struct library *draft;
    const struct schemas *schemas;
    problems *faults;
} shelf;

/* Declares `each`. */
#define FOR_EACH_SCHEMA(self)                                \
    for (const struct schema *each = (self)->schemas->items; \
         each < (self)->schemas->items + (self)->schemas->count; each++)

/* `text` is what it was read from, if that was no file. A NULL table is one that could not be. */
void shelf_put(const shelf *self, tyd_table *table, tyd_bytes text);

/* With `is_by_name`, a workbook's sheet won't do unless the table's name leads to it. */
void shelf_read(const shelf *self, tyd_table_source source, bool is_by_name);

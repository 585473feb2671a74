/* The tables in one workbook. A sheet belongs to the table that it is named after. If the file is
 * named after a table that no sheet is, all its other sheets make up that one. */
#pragma once

#include "sheet/workbook.h"
#include "table/schema.h"
#include "table/table.h"

typedef struct {
    const struct schemas *schemas;
    const char *path;
    problems *faults;
    workbook file;
    struct book_sheet *sheets;
    bool is_by_names; /* or else its tables were guessed, or given */
} book;

/* `bytes` must outlast it. False after adding a problem; close it either way. */
bool book_open(book *self, const struct schemas *schemas, tyd_bytes bytes, const char *path,
               problems *faults);
void book_close(book *self);

/* For a workbook that someone has pointed to, and that may name no table. The first takes the
 * sheets that are left for this table, unless it has one. The second goes by each sheet's columns.
 */
void book_offer(book *self, const struct schema *schema);
void book_guess(book *self);

bool book_has(const book *self, const struct schema *schema);

/* Returns the table, for the caller to release, or NULL. There may be problems either way. */
tyd_table *book_read(book *self, const struct schema *schema);

/* Warns of each sheet that belongs to no table, unless it is empty or marked as notes. */
void book_warn_of_rest(book *self);

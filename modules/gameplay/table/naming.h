/* Which table a file is for. */
#pragma once

#include "table/schema.h"

/* `endings` is a list such as "csv|tsv". */
bool file_ends_in(const char *path, const char *endings);

/* The table that it is named after, or NULL. ET's mark may follow the name, as in items@s.xlsx. */
const struct schema *file_namesake(const struct schemas *all, const char *path);

/* The MARKED_ bits of that mark. */
uint8_t file_marks(const char *path);

/* The table with this name, or NULL after adding a problem. */
const struct schema *table_named(const struct schemas *all, const char *name, const char *path,
                                 problems *faults);

/* For a file whose columns fit no table. */
void refuse_unnamed(const struct schemas *all, const char *path, problems *faults);

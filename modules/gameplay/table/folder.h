/* Reads the tables' folder into a library's draft, as library_read does a source. */
#pragma once

#include "table/library.h"

/* Reads each table, or the one named, from its file in `folder`, which may be empty, or else from
 * the file that it last came from. */
void library_read_files(struct library *draft, const struct schemas *schemas, const char *folder,
                        const char *only, problems *faults);

/* Reads the tables that `base` lacks, or has with other columns: as above, or else from the text
 * that they last came from. It drops those with no schema. Returns whether the draft differs from
 * `base`, which may be NULL. */
bool library_read_changed(struct library *draft, const struct library *base,
                          const struct schemas *schemas, const char *folder, problems *faults);

/* All the tables together, which is what the cores share. A change makes a new library, and keeps
 * the tables that it leaves alone. */
#pragma once

#include "table/schema.h"
#include "table/table.h"

struct library {
    uint64_t edition;  /* one more than that of the library it was copied from */
    bool lacks_a_file; /* one could not be read, so a missing row may be there */
    size_t count;
    /* One for each schema, in their order, and then those of a module that is being loaded. */
    tyd_table *tables[];
};

/* The next edition, for the caller to change. A table that `base` lacks, or has with other columns,
 * is empty. `base` may be NULL. NULL after adding a problem. */
struct library *library_draft(const struct library *base, const struct schemas *schemas,
                              problems *faults);

/* NULL is allowed. */
void library_free(void *library);

/* NULL if there is none, or no library. */
const tyd_table *library_find(const struct library *self, const char *name);

/* These three block. They put what they read in the draft, which is fit to share only if it passes
 * library_check with no problem from any of them. */

void library_read(struct library *draft, const struct schemas *schemas,
                  const tyd_table_source *source, problems *faults);

/* Reads each table, or the one named, from its file in `folder`, which may be empty, or else from
 * the file that it last came from. */
void library_read_files(struct library *draft, const struct schemas *schemas, const char *folder,
                        const char *only, problems *faults);

/* Reads the tables that `base` lacks, or has with other columns: as above, or else from the text
 * that they last came from. It drops those with no schema. Returns whether the draft differs from
 * `base`, which may be NULL. */
bool library_read_changed(struct library *draft, const struct library *base,
                          const struct schemas *schemas, const char *folder, problems *faults);

/* Checks every reference from one table to another, or to an export. */
void library_check(const struct library *self, const struct schemas *schemas, problems *faults);

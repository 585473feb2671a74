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

/* Takes over a table that has just been read. It is a problem if another has been for this draft.
 */
void library_put(struct library *draft, tyd_table *table, problems *faults);

/* Checks every reference from one table to another, or to an export. */
void library_check(const struct library *self, const struct schemas *schemas, problems *faults);

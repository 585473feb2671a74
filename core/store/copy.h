/* Copies all entries from one back end to another, of any kind. */
#pragma once

#include <tickyard/runtime.h>

#include "store/backend.h"

/* Opens a data folder, or a database by its URL, as a lone server would. NULL after an error. */
struct backend *copy_open(const char *place, tyd_error *error);

/* The target is such a place. It has the mark of copy_mark.h until it has been read back and
 * compared. TYD_EXISTS if it has entries and no mark, TYD_STORE_FAILED. */
tyd_status copy_entries(struct backend *source, const char *target, tyd_store_counts *counts,
                        tyd_error *error);

/* A season's entries as they are stored. A key for each would make an update dearer as the board
 * grows, since it would land on a random page of the database. A log only ever grows at its end.
 *
 * Changes gather in the board's own record, and go from there to a numbered page, a few at a time.
 * Some pages also copy a run of entries from memory, going round the board four times as fast as it
 * changes. Once a round is whole, the pages from before it are not needed, and are deleted.
 *
 * All these calls await, and take part in the running board's transaction. */
#pragma once

#include "standings.h"

/* For a change that `table` has already. Without `fresh`, the account's entry is removed. */
tyd_status log_append(tyd_ctx *ctx, const standings *table, const char *account,
                      const entry *fresh);

/* Leaves no tail in the board's record, which is written at each change. */
tyd_status log_flush(tyd_ctx *ctx, const standings *table);

/* Reads some more into `table`, and sets `is_whole` at the end. It can go on after an error. */
tyd_status log_load_slice(tyd_ctx *ctx, standings *table);

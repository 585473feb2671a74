/* A board's unsaved state: a copy in memory of its stored entries.
 *
 * A transaction that fails undoes the board's log and its saved revision, but not this copy, and
 * tells the board nothing. So each change is noted with its revision, and each handler first takes
 * back those that the saved revision no longer covers. No other code can look meanwhile, since a
 * board takes no other message until a transaction that has called it is decided. */
#pragma once

#include "standings.h"

typedef struct {
    standings *tables;
    struct change *changes; /* a ring of the latest, which may yet be undone */
    uint32_t first_change, change_count;
    tyd_timer tidying;
    int64_t entries_counted, bytes_counted; /* its part of the gauges */
} mirror;

/* Reads the running season, and leaves past ones to be read between messages. Both await. */
tyd_status mirror_start(tyd_ctx *ctx, void *state);
void mirror_stop(tyd_ctx *ctx, void *state);

/* The only way to a season's entries. 0 is the one that is running. It may await. */
tyd_status mirror_open(tyd_ctx *ctx, mirror *self, uint32_t season, standings **table);

/* Replaces an entry here and in the store, as the next revision. One may be NULL. It takes
 * `fresh`, even if it fails. It awaits. */
tyd_status mirror_change(tyd_ctx *ctx, mirror *self, standings *table, entry *old, entry *fresh);

/* The handler of OP_TIDY, which awaits. It reads past seasons, and frees what is no longer needed.
 */
tyd_status mirror_tidy(tyd_ctx *ctx, void *state, const tyd_msg *msg);
tyd_status mirror_tidy_soon(tyd_ctx *ctx, mirror *self);

/* What boards have under the store's keys: their names, and the numbered pages of each season's
 * log. All these calls await, and all but the first are for the running board, in whose transaction
 * they take part. */
#pragma once

#include <tickyard/tickyard.h>

/* TYD_NOT_FOUND unless that board has been announced. It loads no actor. */
tyd_status storage_find_board(tyd_ctx *ctx, const char *name);
tyd_status storage_announce_board(tyd_ctx *ctx, const char *name);

tyd_status storage_put(tyd_ctx *ctx, uint32_t season, uint64_t page, tyd_bytes value);
tyd_status storage_delete(tyd_ctx *ctx, uint32_t season, uint64_t page);

/* Gives some pages from `first` on, for tyd_store_next. */
tyd_status storage_scan(tyd_ctx *ctx, uint32_t season, uint64_t first, tyd_bytes *pages);
uint64_t storage_page_number(const tyd_entry *page);

/* Deletes some pages from `*first` on, and moves that past them. TYD_NOT_FOUND if there are none.
 */
tyd_status storage_delete_slice(tyd_ctx *ctx, uint32_t season, uint64_t *first);

/* What boards have under the store's keys. All these calls await, and all but the first are for
 * the running board, in whose transaction they take part. */
#pragma once

#include "standings.h"

/* TYD_NOT_FOUND unless that board has been announced. It loads no actor. */
tyd_status storage_find_board(tyd_ctx *ctx, const char *name);
tyd_status storage_announce_board(tyd_ctx *ctx, const char *name);

tyd_status storage_put(tyd_ctx *ctx, uint32_t season, const entry *fresh);
tyd_status storage_delete(tyd_ctx *ctx, uint32_t season, const char *account);

/* Reads some more entries, and sets `is_whole` once there are none. It can go on after an error. */
tyd_status storage_load_slice(tyd_ctx *ctx, standings *table);

/* Deletes some entries after the account `*last`, and moves that on. TYD_NOT_FOUND if there are
 * none. */
tyd_status storage_delete_slice(tyd_ctx *ctx, uint32_t season, char **last);

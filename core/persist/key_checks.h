/* Looks through the keys that a transaction has read and written. */
#pragma once

#include "persist/state.h"
#include "store/batch.h"

/* Finds its last write, among the reports before `end`, of a key that a check covers. */
bool key_checks_find_write(struct envelope_list reports, const struct envelope *end,
                           const change *check, change *found);

/* A handler sees only its own writes, and those of the calls that it has made. TYD_INVALID, with a
 * warning, if one has read a key that another had written. */
tyd_status key_checks_find_stale(tyd_ctx *ctx, struct envelope_list reports);

/* Warns that a read can't see such a write. Returns TYD_INVALID. */
tyd_status key_checks_refuse(tyd_ctx *ctx, const change *written);

/* Keeps a key's id for as long as something that names it is on its way. */
#pragma once

#include "scheduler/shard.h"

/* Gives a KIND_UNPIN, whose token is the id. The errors of tyd_actor_for. */
tyd_status keys_pin(tyd_ctx *ctx, const char *type, tyd_bytes key, struct envelope **unpin);

/* Has that follow what has just been sent to `to`, unless its `status` says that nothing was.
 * Returns the status. */
tyd_status keys_unpin_behind(tyd_ctx *ctx, struct envelope *unpin, uint64_t to, tyd_status status);

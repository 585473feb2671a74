/* Keys in a transaction. A write is kept for the commit, and a read leaves a check for it. */
#pragma once

#include "persist/state.h"

/* For the wiring. The definition is valid. */
tyd_status key_steps_call(tyd_ctx *ctx, const tyd_store_def *def, tyd_bytes *result);

/* As tyd_store_get and tyd_store_put, in any space. */
tyd_status key_steps_get(tyd_ctx *ctx, key_space space, tyd_bytes key, tyd_bytes *result);
tyd_status key_steps_put(tyd_ctx *ctx, key_space space, tyd_bytes key, tyd_bytes value);

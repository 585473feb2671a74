/* What sending and waiting mean inside a transaction. These are for the wiring. */
#pragma once

#include "persist/state.h"

tyd_status inside_send(tyd_ctx *ctx, struct envelope *envelope);
tyd_status inside_exchange(tyd_ctx *ctx, struct exchange asked);
tyd_status inside_before_wait(tyd_ctx *ctx, wait_kind kind, tyd_duration *timeout);

/* As a tyd_transact within it ends. After an error, mail that was handled there is mail again. */
void inside_leave_depth(struct transaction *self, tyd_status outcome);

/* Before one more call or use of a key. Its doom, or TYD_LIMIT. */
tyd_status inside_check_step(tyd_ctx *ctx);

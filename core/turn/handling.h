/* Turns an envelope into a call of game code, on the core's own stack or on a fiber's. */
#pragma once

#include "scheduler/shard.h"

/* Handles and frees an envelope of any kind that a mailbox holds. */
void handle(tyd_ctx *ctx, struct envelope *envelope);

/* Whether the code that an envelope of the context's actor leads to is marked as awaiting. */
bool handling_awaits(tyd_ctx *ctx, struct envelope *envelope);

/* A fiber's whole life: each time it is lent, it handles one message or runs the stop hooks. */
void handle_on_fiber(coroutine *own);

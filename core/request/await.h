/* Sends something that is answered with a KIND_RETURN, and waits for that. */
#pragma once

#include "scheduler/shard.h"

/* It pays no heed to a transaction, but for those kinds whose token is the running actor's. */
tyd_status await_exchange(tyd_ctx *ctx, struct exchange asked);

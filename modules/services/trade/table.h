/* A table is the actor of one trade, from its invitation to its end. Nothing of it is saved. */
#pragma once

#include <tickyard/tickyard.h>

/* A table tells a seated trader of its end, with a TradeEnded. */
enum { OP_ENDED = 770, OP_TABLE_GONE, OP_TRADER_GONE, OP_TIME_UP };

extern const tyd_actor_def table_actor;

/* For the host's trader. */
tyd_status table_open(tyd_ctx *ctx, uint64_t trade, const tyd_client_info *host, const char *guest,
                      tyd_actor *opened);

/* On any node, or none. */
tyd_actor table_find(const tyd_ctx *ctx, uint64_t trade);

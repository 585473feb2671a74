/* A watch is a request with no deadline, which the runtime keeps for the watched actor and answers
 * when that has stopped. */
#pragma once

#include "request/state.h"

/* Takes a KIND_WATCH, unless it returns an error. */
tyd_status watch_receive(struct shard *shard, struct actor *actor, struct envelope *request);

/* Takes a KIND_UNWATCH. */
tyd_status watch_receive_end(struct shard *shard, struct actor *actor, struct envelope *order);

void watches_answer(struct shard *shard, struct actor *stopped);

/* Ends those from a node that has gone. */
void watches_forget_node(struct shard *shard, uint32_t node);

/* Finds in the store what other nodes may have left undone: mail, and transactions' outcomes. */
#pragma once

#include "cluster/state.h"

void recovery_serve(struct shard *shard);
tyd_time recovery_deadline(const struct shard *shard);

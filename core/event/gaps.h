/* Events past the `event_bytes` limit are dropped, and their subscribers are told of the gap. */
#pragma once

#include "event/state.h"

/* Until the subscriber has heard of the gap, further events only widen it. */
void gap_widen(struct shard *shard, struct subscription *subscription, uint64_t count);

/* Handles a KIND_GAP. */
void gap_tell(tyd_ctx *ctx, const struct envelope *gap);

/* Takes a KIND_LOSS. */
tyd_status gaps_receive_loss(struct shard *shard, struct envelope *loss);

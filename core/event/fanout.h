/* Sends one message to each core that may subscribe to a topic, with one copy of its body. */
#pragma once

#include "event/state.h"

typedef enum { AUDIENCE_ACTORS, AUDIENCE_CLIENTS } audience;

/* From calloc. */
struct audiences *audiences_new(uint32_t core_count);

/* For each core, how many of its subscriptions hash as this topic does. A sender passes over those
 * with none; a collision only costs a crossing. */
_Atomic uint32_t *fanout_counts(const struct shard *shard, audience whose, tyd_topic topic);

/* Sends copies of `model`, which has no body. After TYD_FULL or TYD_NO_MEMORY, which are counted,
 * no core has been sent it. */
tyd_status fanout_send(struct shard *shard, const _Atomic uint32_t *counts,
                       const struct envelope *model, tyd_bytes body);

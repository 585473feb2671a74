/* Shutdown stops actors by rank, so that what one hands over in its stop hook finds a taker. */
#pragma once

#include "scheduler/shard.h"

typedef enum { RANK_CLIENTS, RANK_PLAIN, RANK_SERVICE, RANK_PERSISTENT } stop_rank;

static inline stop_rank rank_of(const struct actor_type *type) {
    if (type->def.is_persistent) return RANK_PERSISTENT;
    if (type->def.route == TYD_SERVICE) return RANK_SERVICE;
    return type->def.route == TYD_PER_CLIENT ? RANK_CLIENTS : RANK_PLAIN;
}

/* Each of these two covers the earlier ranks as well. */

/* Their timers fire no more, so that mailboxes can be empty when they stop. */
void ranks_silence(struct shard *shard, stop_rank rank);
void ranks_stop(struct shard *shard, stop_rank rank);

static inline bool is_silenced(const struct shard *shard, const struct actor *actor) {
    return UNLIKELY(shard->silent_ranks > 0) && rank_of(actor->type) < shard->silent_ranks;
}

/* Has the persistent actors rest that have a stop hook, or only those whose hook can ask others. */
void ranks_rest_persistent(struct shard *shard, bool only_awaiting);

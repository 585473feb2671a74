/* A core's part in drains. It looks at the actors that are waited for at the end of each step, so
 * their messages cost nothing more. */
#pragma once

#include "scheduler/shard.h"

/* Has every core look at the desk. Any thread. */
void drains_announce(struct runtime_shared *shared);

static inline bool drains_have_news(const struct shard *shard) {
    return atomic_load(&shard->shared->drains.news) != shard->drains.news_seen;
}

/* Takes a KIND_DRAIN, unless it returns an error. */
tyd_status drains_receive(struct shard *shard, struct actor *actor, struct envelope *request);

/* Frees the drain that a KIND_WITHDRAW names. False if there is none. */
bool drains_withdraw(struct shard *shard, const struct envelope *order);

/* Answers the drains that are over. */
void drains_serve(struct shard *shard);

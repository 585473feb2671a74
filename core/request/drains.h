/* A core's part in drains. It looks at the actors that are waited for at the end of each step, so
 * their messages cost nothing more. */
#pragma once

#include "request/state.h"

/* Each for any thread, with any core's shard. The first has every core look at the counts. The
 * second begins a drain of the whole runtime, and returns its number. */
void drains_announce(const struct shard *shard);
uint64_t drains_ask_all(const struct shard *shard);

static inline bool drains_have_news(struct shard *shard) {
    return atomic_load(&shard->requests->drains->news) != shard->requests->drain_news_seen;
}

/* TYD_OK, TYD_NOT_FOUND, or TYD_FULL while the actor has more to do. */
tyd_status drain_status(struct shard *shard, uint64_t id);

/* Takes a KIND_DRAIN, unless it returns an error. */
tyd_status drains_receive(struct shard *shard, struct actor *actor, struct envelope *request);

/* Answers the drains that are over. */
void drains_serve(struct shard *shard);

/* Mail from other cores, and posts from threads outside the runtime. */
#pragma once

#include "scheduler/shard.h"

/* Delivers what core_rings_look has seen: up to a ring's worth from each core. */
void rings_receive(struct shard *shard);

/* Each for any thread. `post` has no body yet. TYD_FULL, TYD_NO_MEMORY. */
tyd_status posts_check_room(struct shard *shard);
tyd_status posts_add(struct shard *shard, struct envelope post, tyd_bytes body);

/* Delivers a bounded number of them. */
void posts_receive(struct shard *shard);
bool posts_have_work(struct shard *shard);

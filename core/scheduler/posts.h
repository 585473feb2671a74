/* Messages from threads outside the runtime. */
#pragma once

#include "scheduler/shard.h"

/* Any thread. TYD_FULL, TYD_NO_MEMORY. */
tyd_status posts_add(struct shard *shard, tyd_actor to, uint16_t opcode, tyd_bytes body);

/* Delivers a bounded number of them. */
void posts_receive(struct shard *shard);

bool posts_have_work(const struct shard *shard);

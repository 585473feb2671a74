/* A notice tells an actor that one-way messages of its own were lost. */
#pragma once

#include "scheduler/shard.h"

/* Turns a one-way envelope into the notice that it and others like it were lost. The first is for
 * one that has a sender. */
struct envelope *notice_of(struct shard *shard, struct envelope *envelope, tyd_status reason,
                           uint64_t count);
void send_notice(struct shard *shard, struct envelope *envelope, tyd_status reason, uint64_t count);

/* For the wiring. */
void bounce_as_notice(struct shard *shard, struct envelope *envelope, tyd_status reason);
void notice_bounce(struct shard *shard, struct envelope *notice, tyd_status reason);
tyd_status notice_receive(struct shard *shard, struct actor *actor, struct envelope *notice);

/* Sends one message to each core that may subscribe to a topic, with one copy of its body. */
#pragma once

#include "event/state.h"

typedef enum { AUDIENCE_ACTORS, AUDIENCE_CLIENTS } audience;

enum { TOPIC_HASHES = 1 << 16 };

/* From calloc. */
struct audiences *audiences_new(uint32_t core_count);

/* For each core, how many of its subscriptions hash as this topic does. A sender passes over those
 * with none; a collision only costs a crossing. */
_Atomic uint32_t *fanout_counts(const struct shard *shard, audience whose, tyd_topic topic);

/* The same, by the hash of a KIND_PUBLISH or KIND_BROADCAST. */
uint32_t fanout_hash(const struct envelope *model);
_Atomic uint32_t *fanout_counts_at(const struct shard *shard, uint32_t hash);

/* Has other nodes send a topic to the node of a subscriber or a member, once that is counted. */
void fanout_note(struct shard *shard, audience whose, tyd_topic topic, uint64_t member);

/* Sends copies of a KIND_PUBLISH or KIND_BROADCAST, which has no body. After TYD_FULL or
 * TYD_NO_MEMORY, which are counted, no core has been sent it. */
tyd_status fanout_send(struct shard *shard, const struct envelope *model, tyd_bytes body);

/* The same for game code. A transaction holds one envelope, which the second sends and frees. */
tyd_status fanout_output(tyd_ctx *ctx, const struct envelope *model, tyd_bytes body);
void fanout_release(struct shard *shard, struct envelope *held);

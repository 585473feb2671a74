/* A member is a persistent actor that a transaction has called. It takes no other message until it
 * has had the decision for each of those calls. Each call leaves a layer, from which it can be
 * undone.
 *
 * A far member's transaction has crossed between nodes, so its decision may never come. Its reports
 * let that commit only in the era that it joined in. In any later era, the store has the outcome.
 */
#pragma once

#include "persist/state.h"

/* Handles and frees a KIND_INNER_CALL. */
void member_serve(tyd_ctx *ctx, struct record *record, struct envelope *call, tyd_msg *msg);

/* For the wiring. */
tyd_status member_receive_call(struct shard *shard, struct actor *actor, struct envelope *call);
tyd_status member_receive_take_back(struct shard *shard, struct actor *actor,
                                    struct envelope *order);
tyd_status member_receive_decision(struct shard *shard, struct actor *actor,
                                   struct envelope *decision);

/* For a far member that is paused, in a later era. It is loaded afresh if it had changed. */
void member_give_up(struct shard *shard, struct record *record);

/* Its image, without what an open transaction has done to it. */
tyd_bytes member_settled_image(const struct record *record);

/* Once its core has ended. */
void member_free_layers(struct shard *shard, struct record *record);

/* A member is a persistent actor that a transaction has called. It takes no other message until it
 * has had the decision for each of those calls. Each call leaves a layer, from which it can be
 * undone. */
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

/* Once its core has ended. */
/* Its image, without what an open transaction has done to it. */
tyd_bytes member_settled_image(const struct record *record);

void member_free_layers(struct shard *shard, struct record *record);

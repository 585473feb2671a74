/* Events wait in mailboxes and outboxes however full those are, within the `event_bytes` limit.
 * Past that they are dropped, and their subscribers are told of the gap. */
#pragma once

#include "message/core_rings.h"

/* Whether one more may wait for a subscriber. None gets more than it leaves free for the others. */
bool backlog_has_room(struct shard *shard, const struct actor *actor, const struct envelope *event);

/* As an event goes into a mailbox, and as it comes out. */
void backlog_add(struct shard *shard, const struct actor *actor, const struct envelope *event);
void backlog_remove(struct shard *shard, const struct actor *actor, const struct envelope *event);

/* Until the subscriber has heard of the gap, further events only widen it. */
void backlog_miss(struct shard *shard, struct subscription *subscription, uint64_t count);

/* Handles a KIND_GAP. */
void backlog_tell(tyd_ctx *ctx, const struct envelope *gap);

/* Sends a KIND_PUBLISH to its core, or notes that it was lost. */
void backlog_send(struct shard *shard, struct envelope *published);

/* As one that waited past the `crossing` limit leaves its outbox. */
void backlog_sent(struct shard *shard, struct link *link, const struct envelope *published);

/* Takes a KIND_LOSS. */
tyd_status backlog_receive_loss(struct shard *shard, struct envelope *loss);

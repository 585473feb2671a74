/* What a handler on a fiber has been given stays valid through its waits: the bodies of replies,
 * and the versions of shared data that it has read. */
#pragma once

#include "scheduler/fiber.h"

enum { HELD_BYTES_MAX = 256 << 20, HELD_VERSIONS_MAX = 1024 };

static inline void holdings_keep_reply(struct holdings *self, struct envelope *reply) {
    reply->next = self->replies;
    self->replies = reply;
    self->reply_bytes += envelope_bytes(reply);
}

static inline bool holdings_are_full(const struct holdings *self) {
    return self->reply_bytes >= HELD_BYTES_MAX || self->version_count >= HELD_VERSIONS_MAX;
}

static inline bool holdings_are_empty(const struct holdings *self) {
    return !self->replies && !scratch_is_used(&self->decoded) && list_is_empty(&self->in_readers);
}

/* Before the core lets go of a version: each handler that may have read it takes a hold. */
void holdings_keep_version(struct shard *shard, const struct shared_view *view);

void holdings_drop_all(struct shard *shard, struct holdings *self);

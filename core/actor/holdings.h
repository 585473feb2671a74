/* What a handler on a fiber has been given stays valid through its waits: the bodies of replies,
 * and the editions of shared data that it has read. */
#pragma once

#include "actor/editions.h"
#include "actor/envelope.h"
#include "common/list.h"

enum { HELD_BYTES_MAX = 256 << 20, HELD_EDITIONS_MAX = 1024 };

struct holdings {
    struct envelope *replies; /* the latest first */
    size_t reply_bytes;
    list in_readers;    /* once it has read any shared data */
    uint64_t read_with; /* the editions that its core had followed at the last reading */
    struct edition **editions;
    size_t edition_count;
};

static inline void holdings_keep_reply(struct holdings *self, struct envelope *reply) {
    reply->next = self->replies;
    self->replies = reply;
    self->reply_bytes += envelope_bytes(reply);
}

static inline bool holdings_are_full(const struct holdings *self) {
    return self->reply_bytes >= HELD_BYTES_MAX || self->edition_count >= HELD_EDITIONS_MAX;
}

static inline bool holdings_are_empty(const struct holdings *self) {
    return !self->replies && list_is_empty(&self->in_readers);
}

/* Before the core lets go of a module's edition: each handler that may have read it takes a hold.
 */
void holdings_keep_edition(struct shard *shard, const struct edition_view *view);

void holdings_drop_all(struct shard *shard, struct holdings *self);

/* One copy of a body, for envelopes on several cores. Each core counts its own in a share, and only
 * the last of a core's touches the count that all have in common. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/base.h>

#include "common/check.h"

struct body_share {
    alignas(CACHE_LINE) size_t envelopes;
    size_t queued; /* of those, the events in mailboxes */
    struct shared_body *whole;
};

struct shared_body {
    _Atomic size_t shares_in_use;
    void *data; /* after the shares */
    struct body_share shares[];
};

/* Each share starts with one envelope. NULL if memory runs out. */
static inline struct shared_body *shared_body_new(tyd_bytes body, size_t shares) {
    size_t size = sizeof(struct shared_body) + shares * sizeof(struct body_share) + body.size;
    struct shared_body *self =
        aligned_alloc(CACHE_LINE, (size + CACHE_LINE - 1) & -(size_t)CACHE_LINE);
    if (!self) return NULL;
    atomic_init(&self->shares_in_use, shares);
    for (size_t i = 0; i < shares; i++) self->shares[i] = (struct body_share){1, .whole = self};
    self->data = memcpy(&self->shares[shares], body.data, body.size);
    return self;
}

static inline void body_share_release(struct body_share *share) {
    struct shared_body *whole = share->whole;
    if (--share->envelopes == 0 && atomic_fetch_sub(&whole->shares_in_use, 1) == 1) free(whole);
}

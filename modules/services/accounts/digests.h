/* Secrets that are remembered for a time, by their hashes alone. */
#pragma once

#include "keeping.tyd.h"

/* `digest` may be NULL, after a failure to make it. */
tyd_status digest_set(tyd_ctx *ctx, Digest *digest, tyd_bytes secret, int64_t expires_at);

/* Its place, or `count`. */
size_t digests_find(Digest *const *all, size_t count, tyd_bytes secret);

/* Takes out those that have expired. */
#define DIGESTS_PRUNE(ctx, message, field) \
    ((message)->n_##field = digests_keep_live(ctx, (message)->field, (message)->n_##field))

size_t digests_keep_live(const tyd_ctx *ctx, Digest **all, size_t count);

/* Hashes with BLAKE2b. These secrets are random, so they need no slow hash and no salt. */
#include "digests.h"

#include <sodium.h>

#include "common/seconds.h"

tyd_status digest_set(tyd_ctx *ctx, Digest *digest, tyd_bytes secret, int64_t expires_at) {
    if (!digest) return TYD_NO_MEMORY;
    unsigned char hash[crypto_generichash_BYTES];
    crypto_generichash(hash, sizeof hash, secret.data, secret.size, NULL, 0);
    digest->expires_at = expires_at;
    return tyd_set_bytes(ctx, &digest->digest, TYD_BODY(hash));
}

size_t digests_find(Digest *const *all, size_t count, tyd_bytes secret) {
    unsigned char hash[crypto_generichash_BYTES];
    crypto_generichash(hash, sizeof hash, secret.data, secret.size, NULL, 0);
    for (size_t i = 0; i < count; i++) {
        if (all[i]->digest.len == sizeof hash &&
            sodium_memcmp(all[i]->digest.data, hash, sizeof hash) == 0)
            return i;
    }
    return count;
}

size_t digests_keep_live(const tyd_ctx *ctx, Digest **all, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (all[i]->expires_at > seconds_now(ctx)) all[kept++] = all[i];
    }
    return kept;
}

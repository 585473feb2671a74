/* Hashes that can't fail. OpenSSL's newer calls allocate each time, and the first one reads its
 * configuration file, so these are its older ones. */
#pragma once

#include <openssl/sha.h>
#include <tickyard/base.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static inline void digest_sha1(tyd_bytes bytes, unsigned char digest[SHA_DIGEST_LENGTH]) {
    SHA_CTX state;
    SHA1_Init(&state);
    SHA1_Update(&state, bytes.data, bytes.size);
    SHA1_Final(digest, &state);
}

static inline void digest_sha256(tyd_bytes bytes, unsigned char digest[SHA256_DIGEST_LENGTH]) {
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, bytes.data, bytes.size);
    SHA256_Final(digest, &state);
}

#pragma GCC diagnostic pop

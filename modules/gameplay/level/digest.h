/* Tells whether bytes have changed by accident. It is no defence against design. */
#pragma once

#include <stdint.h>
#include <zlib.h>

/* A CRC-32 above an Adler-32. */
#define DIGEST_START UINT64_C(1)

static inline uint64_t digest_add(uint64_t digest, const void *bytes, size_t size) {
    if (size == 0) return digest;
    return (uint64_t)crc32_z(digest >> 32, (const Bytef *)bytes, size) << 32 |
           adler32_z(digest & UINT32_MAX, (const Bytef *)bytes, size);
}

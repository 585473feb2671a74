/* An entry's checksum, which is the same in every back end. */
#pragma once

#include <zlib.h>

#include "store/backend.h"

/* Given a NULL, zlib would start afresh. */
static inline uint32_t checksum_add(uint32_t sum, tyd_bytes bytes) {
    return bytes.size > 0 ? (uint32_t)crc32_z(sum, bytes.data, bytes.size) : sum;
}

static inline uint32_t checksum_of_entry(key_space space, const tyd_entry *entry) {
    char room[sizeof(uint8_t) + sizeof(uint32_t) + sizeof(uint64_t)];
    tyd_writer head = tyd_writer_of(room, sizeof room);
    tyd_write_u8(&head, (uint8_t)space);
    tyd_write_u32(&head, (uint32_t)entry->key.size);
    tyd_write_u64(&head, entry->version);
    return checksum_add(checksum_add(checksum_add(0, tyd_written(&head)), entry->key),
                        entry->value);
}

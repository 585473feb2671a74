/* The numbers and codings of a view's frames, which docs/replication.md lays out. */
#pragma once

#include <tickyard/body.h>

enum { VIEW_IS_FRESH = 1, VIEW_ASKS = 2, VIEW_ENDS = 4 };
enum { VIEW_ANSWER_SIZE = 9, VARINT_MAX = 10 };

typedef enum {
    PART_END,
    PART_GONE,
    PART_IDENTITY,
    PART_MOTION,
    PART_HEALTH,
    PART_MIND,
    PART_TARGET,
    PART_BUFFS,
    PART_CAST,
    PART_COOLDOWNS,
    PART_STAT,
    PART_FIELD,
    PART_BLOW,
    PART_SKILL,
    PART_TELEPORT,
} part_kind;

static inline void write_varint(tyd_writer *writer, uint64_t value) {
    for (; value >= 0x80; value >>= 7) tyd_write_u8(writer, (uint8_t)(value | 0x80));
    tyd_write_u8(writer, (uint8_t)value);
}

static inline void write_signed(tyd_writer *writer, int64_t value) {
    write_varint(writer, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

static inline void write_sized(tyd_writer *writer, tyd_bytes bytes) {
    write_varint(writer, bytes.size);
    tyd_write_bytes(writer, bytes);
}

static inline uint64_t read_varint(tyd_reader *reader) {
    uint64_t value = 0;
    for (unsigned size = 0; tyd_reader_check(reader, size < VARINT_MAX); size++) {
        uint8_t byte = tyd_read_u8(reader);
        value |= (uint64_t)(byte & 0x7f) << 7 * size;
        if (byte < 0x80) break;
    }
    return value;
}

static inline int64_t read_signed(tyd_reader *reader) {
    uint64_t value = read_varint(reader);
    return (int64_t)(value >> 1 ^ (value & 1 ? UINT64_MAX : 0));
}

static inline tyd_bytes read_sized(tyd_reader *reader) {
    return tyd_read_bytes(reader, read_varint(reader));
}

/* Of two sequence numbers, which wrap. */
static inline bool is_later(uint32_t a, uint32_t b) {
    return (int32_t)(a - b) > 0;
}

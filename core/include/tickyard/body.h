/* Reads and writes bodies, big-endian as the frame's header is, with every bound checked. A fault
 * sticks, so a run of calls needs one check, at its end. Any thread. */
#ifndef TICKYARD_BODY_H
#define TICKYARD_BODY_H

#include <string.h>
#include <tickyard/status.h>

/* After a fault, each read gives zero or nothing. */
typedef struct tyd_reader {
    const uint8_t *at;
    size_t left;
    tyd_status status; /* TYD_BAD_SIZE past the end, TYD_INVALID for a bad value */
} tyd_reader;

/* A body with a size and no data, as from a writer that ran out of room, is a fault. */
static inline tyd_reader tyd_reader_of(tyd_bytes body) {
    tyd_reader reader = {(const uint8_t *)body.data, body.size, TYD_OK};
    if (!body.data && body.size > 0) {
        reader.left = 0;
        reader.status = TYD_INVALID;
    }
    return reader;
}

/* Marks a fault unless the condition holds, for the caller's own rules. Returns whether all is
 * well. */
static inline bool tyd_reader_check(tyd_reader *reader, bool condition) {
    if (!condition && reader->status == TYD_OK) reader->status = TYD_INVALID;
    return reader->status == TYD_OK;
}

/* The first fault, or TYD_BAD_SIZE if bytes are left. */
static inline tyd_status tyd_reader_finish(const tyd_reader *reader) {
    return reader->status == TYD_OK && reader->left > 0 ? TYD_BAD_SIZE : reader->status;
}

/* Borrowed from the body, and not aligned. */
static inline tyd_bytes tyd_read_bytes(tyd_reader *reader, size_t size) {
    if (reader->status == TYD_OK && size > reader->left) reader->status = TYD_BAD_SIZE;
    if (reader->status != TYD_OK || size == 0) return TYD_NO_BODY;
    reader->at += size;
    reader->left -= size;
    return tyd_bytes_of(reader->at - size, size);
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t tyd_read_unsigned(tyd_reader *reader, size_t size) {
    tyd_bytes bytes = tyd_read_bytes(reader, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++) value = value << 8 | ((const uint8_t *)bytes.data)[i];
    return value;
}

static inline uint8_t tyd_read_u8(tyd_reader *reader) {
    return (uint8_t)tyd_read_unsigned(reader, 1);
}

static inline uint16_t tyd_read_u16(tyd_reader *reader) {
    return (uint16_t)tyd_read_unsigned(reader, 2);
}

static inline uint32_t tyd_read_u32(tyd_reader *reader) {
    return (uint32_t)tyd_read_unsigned(reader, 4);
}

static inline uint64_t tyd_read_u64(tyd_reader *reader) {
    return tyd_read_unsigned(reader, 8);
}

static inline int32_t tyd_read_i32(tyd_reader *reader) {
    return (int32_t)tyd_read_u32(reader);
}

static inline int64_t tyd_read_i64(tyd_reader *reader) {
    return (int64_t)tyd_read_u64(reader);
}

/* IEEE 754. An infinity or a NaN is a fault. */
TYD_API float tyd_read_f32(tyd_reader *reader);
TYD_API double tyd_read_f64(tyd_reader *reader);

/* A u16 size and as many bytes of UTF-8, copied to `text` with a zero after them. It is a fault if
 * they are not valid, hold a zero or do not fit in `room`, which is at least 1. Returns `text`. */
TYD_API char *tyd_read_text(tyd_reader *reader, char *text, size_t room);

/* What does not fit is left out but counted, so a writer with no room measures a body. */
typedef struct tyd_writer {
    uint8_t *data;
    size_t room;
    size_t size; /* SIZE_MAX after a text or an integer that is too long, or a refused body */
} tyd_writer;

static inline tyd_writer tyd_writer_of(void *memory, size_t room) {
    tyd_writer writer = {(uint8_t *)memory, room, 0};
    return writer;
}

/* The body so far. If something did not fit, it is one that every call refuses with TYD_INVALID. */
static inline tyd_bytes tyd_written(const tyd_writer *writer) {
    return tyd_bytes_of(writer->size <= writer->room ? writer->data : NULL, writer->size);
}

static inline void tyd_write_bytes(tyd_writer *writer, tyd_bytes bytes) {
    size_t end = bytes.size > SIZE_MAX - writer->size ? SIZE_MAX : writer->size + bytes.size;
    if (bytes.size > 0 && writer->data && end <= writer->room) {
        if (bytes.data) {
            memcpy(writer->data + writer->size, bytes.data, bytes.size);
        } else {
            end = SIZE_MAX; /* they did not fit their own writer */
        }
    }
    writer->size = end;
}

/* The low `size` bytes of an integer, 1 to 8. */
static inline void tyd_write_unsigned(tyd_writer *writer, uint64_t value, size_t size) {
    uint8_t bytes[8];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) bytes[i] = (uint8_t)(value >> (56 - 8 * i));
    if (size > 8) {
        writer->size = SIZE_MAX;
    } else {
        tyd_write_bytes(writer, tyd_bytes_of(bytes + 8 - size, size));
    }
}

static inline void tyd_write_u8(tyd_writer *writer, uint8_t value) {
    tyd_write_unsigned(writer, value, 1);
}

static inline void tyd_write_u16(tyd_writer *writer, uint16_t value) {
    tyd_write_unsigned(writer, value, 2);
}

static inline void tyd_write_u32(tyd_writer *writer, uint32_t value) {
    tyd_write_unsigned(writer, value, 4);
}

static inline void tyd_write_u64(tyd_writer *writer, uint64_t value) {
    tyd_write_unsigned(writer, value, 8);
}

static inline void tyd_write_i32(tyd_writer *writer, int32_t value) {
    tyd_write_unsigned(writer, (uint64_t)value, 4);
}

static inline void tyd_write_i64(tyd_writer *writer, int64_t value) {
    tyd_write_unsigned(writer, (uint64_t)value, 8);
}

static inline void tyd_write_f32(tyd_writer *writer, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    tyd_write_u32(writer, bits);
}

static inline void tyd_write_f64(tyd_writer *writer, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    tyd_write_u64(writer, bits);
}

/* As tyd_read_text reads it: up to 65,535 bytes. */
static inline void tyd_write_text(tyd_writer *writer, const char *text) {
    size_t size = strlen(text);
    if (size > UINT16_MAX) writer->size = SIZE_MAX;
    tyd_write_u16(writer, (uint16_t)size);
    tyd_write_bytes(writer, tyd_bytes_of(text, size));
}

#endif

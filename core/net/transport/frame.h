/* The wire format: a 12-byte big-endian header, then the body. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { FRAME_HEADER_SIZE = 12 };

enum { OPCODE_PING = 1, OPCODE_HELLO, OPCODE_RESUME, OPCODE_ACKNOWLEDGE, OPCODE_GOODBYE };

/* These belong to one connection. A resume neither counts nor repeats them. */
static inline bool opcode_is_for_session(uint16_t opcode) {
    return opcode >= OPCODE_HELLO && opcode <= OPCODE_GOODBYE;
}

typedef struct {
    uint32_t body_size;
    uint16_t opcode;
    uint16_t status;
    uint32_t request; /* 0 wants no reply, and marks a push */
} frame_header;

_Static_assert(sizeof(frame_header) == FRAME_HEADER_SIZE, "the struct is the wire's layout");

static inline frame_header frame_header_read(const void *bytes) {
    frame_header wire;
    memcpy(&wire, bytes, sizeof wire);
    return (frame_header){be32toh(wire.body_size), be16toh(wire.opcode), be16toh(wire.status),
                          be32toh(wire.request)};
}

/* In two words: a copy of a struct that was just written field by field would stall. */
static inline void frame_header_write(void *bytes, frame_header header) {
    uint64_t start =
        htobe64((uint64_t)header.body_size << 32 | (uint32_t)header.opcode << 16 | header.status);
    uint32_t request = htobe32(header.request);
    memcpy(bytes, &start, sizeof start);
    memcpy((char *)bytes + sizeof start, &request, sizeof request);
}

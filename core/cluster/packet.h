/* A packet has the next bytes of a stream, and confirms those that have come the other way. */
#pragma once

#include "cluster/state.h"

typedef struct {
    uint64_t run; /* its sender's */
    uint64_t place;
    uint64_t received;
    uint32_t node;
    uint32_t has_gap; /* something later than `received` has come */
} packet_head;

enum { PAYLOAD_MAX = PACKET_MAX - sizeof(packet_head), WINDOW = 4 << 20, RESEND_DOUBLINGS = 3 };

#define RESEND_DELAY TYD_MS(100)

static inline uint64_t stream_end(const struct stream *stream) {
    return stream->first + buffer_size(&stream->unconfirmed);
}

/* Under the peer's lock. Returns its size, or 0 if none is due. */
size_t packet_fill(const struct cluster *self, struct stream *stream, tyd_time now, char *room);

/* For a core, which never blocks: sends what is new on a link, if that is little and the way is
 * free. It saves the wake of a thread. */
bool packet_try_send(struct cluster *self, struct peer *peer, tyd_time now);

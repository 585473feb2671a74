/* WebSocket's framing. What binary messages carry is one stream of frames, as over TCP. Each frame
 * that goes out is a message of its own. */
#pragma once
#include "net/transport/connection.h"

static inline bool websocket_is_in_message(const struct websocket *self) {
    return self->reader || self->is_fragmented;
}

static inline bool websocket_is_broken(const struct websocket *self) {
    return self->close_code && !self->has_heard_close;
}

/* Adds what the bytes carry to the input, and answers pings, up to a close or a fault. */
void websocket_unwrap(struct transport *transport, struct connection *connection, tyd_bytes bytes);

/* As connection_extend, for one binary message. */
char *websocket_extend(struct transport *transport, struct connection *connection, size_t size);

/* Queues the last frame. */
void websocket_close(struct transport *transport, struct connection *connection,
                     tyd_parting parting);

/* NULL is allowed. */
void websocket_reader_free(struct websocket_reader *reader);

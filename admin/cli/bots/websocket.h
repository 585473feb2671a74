/* The client's side of WebSocket, as far as a Tickyard server needs it: no fragments. */
#pragma once

#include "base/address.h"

enum { WEBSOCKET_REQUEST_SIZE = 256, WEBSOCKET_CLOSED_NORMALLY = 1000 };

typedef enum {
    WEBSOCKET_BINARY = 2,
    WEBSOCKET_CLOSE = 8,
    WEBSOCKET_PING,
    WEBSOCKET_PONG,
} websocket_kind;

/* Returns the request's size. */
size_t websocket_write_request(char text[WEBSOCKET_REQUEST_SIZE], const endpoint *server);

/* `size` is that of the answer, or 0 if more must come. TYD_FAILED unless it upgrades. */
tyd_status websocket_read_answer(tyd_bytes bytes, size_t *size, tyd_error *error);

/* The bytes that go before a payload. */
size_t websocket_wrapping_size(size_t payload_size);

/* Fills those in at `message`, and masks the payload that follows them. */
void websocket_wrap(char *message, websocket_kind kind, size_t payload_size, uint32_t mask);

typedef struct {
    size_t size; /* with its wrapping, or 0 if more must come */
    websocket_kind kind;
    tyd_bytes payload;
} websocket_message;

/* Reads the first message. TYD_FAILED for a close, or for anything that a server never sends. */
tyd_status websocket_unwrap(tyd_bytes bytes, size_t payload_max, websocket_message *message,
                            tyd_error *error);

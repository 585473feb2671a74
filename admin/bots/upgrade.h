/* The client's side of the HTTP upgrade to a WebSocket. */
#pragma once

#include "base/endpoint.h"

enum { WEBSOCKET_REQUEST_SIZE = 256 };

/* Returns the request's size. */
size_t websocket_write_request(char text[WEBSOCKET_REQUEST_SIZE], const endpoint *server);

/* `size` is that of the answer, or 0 if more must come. TYD_FAILED unless it upgrades. */
tyd_status websocket_read_answer(tyd_bytes bytes, size_t *size, tyd_error *error);

/* How much of a peer's text is fit to show. */
int quotable_size(const unsigned char *text, size_t size);

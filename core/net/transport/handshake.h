/* A connection's first bytes: a proxy's header, TLS's handshake, and then a frame or an HTTP
 * request. */
#pragma once

#include "net/transport/connection.h"

void handshake_begin(struct transport *transport, struct connection *connection);

/* Takes what it can from the input. Once the protocol is known, the rest of that is its own. */
void handshake_continue(struct transport *transport, struct connection *connection);

/* For one whose TLS handshake was queued. If that ends, the input is left with records. */
void handshake_take_turn(struct transport *transport, struct connection *connection);

/* For one that closes before its TLS handshake has ended. */
void handshake_note_unfinished(struct transport *transport, const struct connection *connection);

/* Closes one whose first frame's header is in truth the start of TLS. False if it is not. */
bool handshake_refuse_tls(struct transport *transport, struct connection *connection,
                          const char header[FRAME_HEADER_SIZE]);

/* Closes one that the limits on clients have no room for. */
void handshake_turn_away(struct transport *transport, struct connection *connection);

/* Closes it unless it has a client by `end`, or by any earlier end that it has been given. */
void handshake_set_deadline(struct transport *transport, struct connection *connection,
                            tyd_time end);

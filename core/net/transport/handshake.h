/* A connection's first bytes: a proxy's header, and then a frame or an HTTP request. */
#pragma once

#include "net/transport/connection.h"

void handshake_begin(struct transport *transport, struct connection *connection);

/* Takes what it can from the input. Once the protocol is known, the rest of that is its own. */
void handshake_continue(struct transport *transport, struct connection *connection);

/* Closes one that the limits on clients have no room for. */
void handshake_turn_away(struct transport *transport, struct connection *connection);

/* Closes it unless it has a client by `end`, or by any earlier end that it has been given. */
void handshake_set_deadline(struct transport *transport, struct connection *connection,
                            tyd_time end);

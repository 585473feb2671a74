/* A connection's first bytes: a proxy's header, and then a frame or an HTTP request. */
#pragma once

#include "net/transport/connection.h"

void handshake_begin(struct gateway *gateway, struct connection *connection);

/* Takes what it can from the input. Once the transport is known, the rest of that is its own. */
void handshake_continue(struct gateway *gateway, struct connection *connection);

/* Closes one that the limits on clients have no room for. */
void handshake_turn_away(struct gateway *gateway, struct connection *connection);

/* Closes it unless it has a client by `end`, or by any earlier end that it has been given. */
void handshake_set_deadline(struct gateway *gateway, struct connection *connection, tyd_time end);

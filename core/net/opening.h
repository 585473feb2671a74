/* A connection's first bytes: a proxy's header, and then a frame or an HTTP request. */
#pragma once

#include "net/connection.h"

void opening_begin(struct gateway *gateway, struct connection *connection);

/* Takes what it can from the input. Once the transport is known, the rest of that is its own. */
void opening_continue(struct gateway *gateway, struct connection *connection);

/* Closes one that the limits on clients have no room for. */
void opening_turn_away(struct gateway *gateway, struct connection *connection);

/* Closes it unless it has a client by `end`, or by any earlier end that it has been given. */
void opening_limit_visit(struct gateway *gateway, struct connection *connection, tyd_time end);

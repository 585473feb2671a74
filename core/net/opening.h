/* A connection's first bytes: a proxy's header, and then a frame or an HTTP request. */
#pragma once

#include "net/connection.h"

void opening_begin(struct gateway *gateway, struct connection *connection);

/* Takes what it can from the input. Once the transport is known, the rest of that is its own. */
void opening_continue(struct gateway *gateway, struct connection *connection);

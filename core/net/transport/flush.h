/* What the end of a step does to one connection: writing, pausing, timing out and closing. */
#pragma once

#include "net/transport/connection.h"

/* Brings the socket into line with the connection's state. */
void connection_flush(struct transport *transport, struct connection *self);

/* Once the reactor has let go: hands it over if it is moving, and frees it. */
void connection_conclude(struct transport *transport, struct connection *self);

void connection_free(struct transport *transport, struct connection *self);

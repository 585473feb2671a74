/* Cuts a connection's bytes into frames, as fast as its credit and its rate allow. */
#pragma once

#include "net/transport/connection.h"

/* Takes bytes that have just been read. */
void input_receive(struct transport *transport, struct connection *connection, tyd_bytes bytes);

/* Takes the records that have come behind the end of its TLS handshake. */
void input_begin_tls(struct transport *transport, struct connection *connection);

/* Goes on with the frames that had to wait, now that actors have run. */
void input_resume(struct transport *transport, struct connection *connection);

/* The counter of the limit that pauses it, or NULL. */
counter *input_limit_reached(struct transport *transport, const struct connection *connection);

bool input_has_whole_frame(const struct connection *connection);

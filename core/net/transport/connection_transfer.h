/* Gives a connection to a core: a new one, or one that resumes a client who lives there. */
#pragma once

#include "net/transport/connection.h"

/* Has it move, with all its unread frames, once its output is sent. */
void transfer_begin(struct transport *transport, struct connection *connection, uint32_t core);

/* Once the reactor has let go of it. False if it could only be closed. */
bool transfer_send(struct transport *transport, struct connection *connection);

/* For a KIND_ADOPT, from this or from the acceptor. */
void transfer_receive(struct transport *transport, const struct envelope *order);

/* The frames that belong to a session: hello, resume, acknowledge and goodbye. */
#pragma once

#include "net/client/state.h"

/* For an opcode_is_for_session. False if the frame must stay in the connection's input. */
bool session_take_frame(struct gateway *gateway, struct connection *connection, frame_header header,
                        const char *body);

/* What lets a client resume: its secret, and the frames that it has not acknowledged. */
#pragma once

#include "net/client/client.h"

enum { SECRET_SIZE = 16 };

struct session {
    struct client *client;
    uint8_t secret[SECRET_SIZE];
    buffer kept;         /* whole frames, as they are on the wire */
    uint64_t first_kept; /* frames are numbered from 0 */
    uint64_t acknowledged;
    uint64_t sent;
    uint64_t sent_before_absence;
    uint32_t attempt;       /* the number of the last resume that succeeded */
    uint32_t counted_bytes; /* under `dropped_bytes` */
    list keeping;           /* while that is not 0 */
    struct waiter absence;
};

/* For an opcode_is_for_session. False if the frame must stay in the connection's input. */
bool session_take_frame(struct gateway *gateway, struct connection *connection, frame_header header,
                        const char *body);

/* Numbers a frame and keeps it, at the cost of the oldest if need be. */
void session_keep(struct gateway *gateway, struct session *self, frame_header header,
                  const void *body);

/* NULL is allowed. */
void session_free(struct gateway *gateway, struct session *self);

/* What lets a client resume: its secret, and the frames that it has not acknowledged. */
#pragma once

#include "net/client/state.h"
#include "net/transport/output.h"

/* Numbers a frame and keeps it, at the cost of the oldest if need be. */
void session_keep(struct gateway *gateway, struct session *self, frame_header header,
                  const void *body);

/* NULL is allowed. */
void session_free(struct gateway *gateway, struct session *self);

/* The client has had this many frames. */
void session_acknowledge(struct gateway *gateway, struct session *self, uint64_t count);

/* For one that has just moved here, and had so many frames before. */
static inline void session_number_from(struct session *self, uint64_t count) {
    self->has_just_moved = false;
    self->acknowledged = count;
    self->first_kept += count;
    self->sent += count;
    self->sent_before_absence += count;
}

/* For one that is reachable. It ends nothing at once, so no list changes under the caller. */
static inline void client_send(struct gateway *gateway, struct client *client, frame_header header,
                               const void *body) {
    if (client->session) session_keep(gateway, client->session, header, body);
    if (LIKELY(client->connection))
        connection_queue(&gateway->transport, client->connection, header, body);
}

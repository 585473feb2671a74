/* Adds to what a connection will write. */
#pragma once

#include "net/client/client.h"
#include "net/client/session.h"
#include "net/transport/connection.h"

/* Room at the end of its output, or NULL if it is not open, or is aborted for want of that. */
static inline char *connection_extend(struct gateway *gateway, struct connection *self,
                                      size_t size) {
    if (UNLIKELY(self->state != CONNECTION_OPEN)) return NULL;
    struct shard *shard = gateway->shard;
    size_t unsent = buffer_size(&self->output) + self->socket.unsent.size;
    bool is_over = unsent + size > (size_t)shard_limits(shard)->output_bytes;
    char *room = is_over ? NULL : buffer_extend(&self->output, &shard->heap, size);
    if (UNLIKELY(!room)) {
        counter_add(&shard->metrics.limit_output_bytes, is_over);
        connection_abort(gateway, self, TYD_PARTED_SLOW);
    }
    connection_mark_dirty(gateway, self);
    return room;
}

/* Queues a frame for the next write. */
static inline void connection_queue(struct gateway *gateway, struct connection *self,
                                    frame_header header, const void *body) {
    size_t size = FRAME_HEADER_SIZE + (size_t)header.body_size;
    char *room = self->transport == TRANSPORT_WEBSOCKET ? websocket_extend(gateway, self, size)
                                                        : connection_extend(gateway, self, size);
    if (UNLIKELY(!room)) return;
    frame_header_write(room, header);
    if (header.body_size > 0) memcpy(room + FRAME_HEADER_SIZE, body, header.body_size);
    counter_add(&gateway->shard->metrics.frames_sent, 1);
}

/* For one that is reachable. It ends nothing at once, so no list changes under the caller. */
static inline void client_send(struct gateway *gateway, struct client *client, frame_header header,
                               const void *body) {
    if (client->session) session_keep(gateway, client->session, header, body);
    if (LIKELY(client->connection)) connection_queue(gateway, client->connection, header, body);
}

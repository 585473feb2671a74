/* Adds frames to what a connection will write, and ends that. */
#pragma once

#include "net/transport/websocket.h"

/* Queues a frame for the next write. */
static inline void connection_queue(struct transport *transport, struct connection *self,
                                    frame_header header, const void *body) {
    size_t size = FRAME_HEADER_SIZE + (size_t)header.body_size;
    char *room = self->protocol == PROTOCOL_WEBSOCKET ? websocket_extend(transport, self, size)
                                                      : connection_extend(transport, self, size);
    if (UNLIKELY(!room)) return;
    frame_header_write(room, header);
    if (header.body_size > 0) memcpy(room + FRAME_HEADER_SIZE, body, header.body_size);
    counter_add(&transport->shard->metrics.frames_sent, 1);
}

/* Takes no more frames, and closes once what is queued has gone. */
void connection_leave(struct transport *transport, struct connection *self, tyd_parting parting);

/* The same, and ends its client too, with no resume. */
void connection_disconnect(struct transport *transport, struct connection *self,
                           tyd_parting parting);

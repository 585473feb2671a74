/* One socket, and what is on its way through it. */
#pragma once

#include "base/buffer.h"
#include "net/tls/stream.h"
#include "net/transport/meter.h"
#include "net/transport/state.h"

typedef enum {
    CONNECTION_OPEN,
    CONNECTION_LEAVING,   /* to be closed, or handed over, once its output is sent */
    CONNECTION_LINGERING, /* all is sent, and its input is dropped until the peer closes too */
    CONNECTION_ABORTED,   /* to be closed at the end of the step */
    CONNECTION_CLOSING,   /* the reactor has yet to let go of it */
} connection_state;

/* What its input is now. A connection goes up this list, past the layers that its listener lacks.
 */
typedef enum {
    PROTOCOL_TCP,
    PROTOCOL_WEBSOCKET,
    PROTOCOL_UNKNOWN,
    PROTOCOL_TLS_HANDSHAKE,
    PROTOCOL_PROXY_HEADER,
} protocol;

/* The time for which a connection may stay with no client, if that is limited. */
struct handshake_deadline {
    struct waiter waiter;
    struct connection *connection;
    tyd_time end;
};

/* See websocket.h. Zero has just been upgraded. */
struct websocket {
    struct websocket_reader *reader; /* only while a WebSocket frame is unfinished */
    uint32_t message_size;           /* so far */
    uint16_t close_code;             /* to send, or 0 for what its parting suggests */
    bool is_fragmented;              /* the last message has more to come */
    bool has_heard_close;
};

/* What a client has sent, and is not through with. Its connection pauses at the limits on this. */
struct credit {
    uint32_t open_requests;
    uint32_t used; /* by its frames that no handler has finished yet */
};

/* A registry's item. */
struct connection {
    alignas(16) uint32_t generation;
    uint32_t index;
    struct credit *credit; /* its client's; NULL until it has one */
    struct socket socket;
    struct tls_stream *tls; /* or NULL. Only the socket's side of it is sealed */
    buffer input;           /* read, and not yet routed */
    buffer output;          /* waiting for the next write */
    buffer sending;         /* in the write under way */
    list dirty;
    uint8_t state; /* a connection_state */
    uint8_t protocol;
    bool has_finished; /* it will send no more */
    bool is_paused;
    bool is_throttled;
    bool made_progress;     /* a whole frame has come since the last flush */
    bool has_just_routed;   /* actors have had no step yet to answer its last frame */
    bool has_frame_waiting; /* a whole one, which its credit would allow */
    bool owes_goodbye;      /* its client has a session */
    bool is_moving;
    uint16_t moves_to; /* that core */
    tyd_parting parting;
    struct waiter waiter;
    struct handshake_deadline *deadline; /* or NULL */
    struct meter meter;
    struct websocket websocket;
    struct client_slot slot;
};

static inline void connection_mark_dirty(struct transport *transport, struct connection *self) {
    if (list_is_empty(&self->dirty)) list_append(&transport->dirty, &self->dirty);
}

static inline const struct listener *connection_listener(const struct transport *transport,
                                                         const struct connection *self) {
    return &transport->admission->listeners.items[self->slot.listener];
}

/* Whether its TLS handshake waits for a turn. */
static inline bool connection_is_queued(const struct connection *self) {
    return UNLIKELY(self->protocol == PROTOCOL_TLS_HANDSHAKE) && self->tls &&
           !list_is_empty(&self->tls->turn);
}

/* Harmless if it is not queued. */
void connection_leave_queue(struct transport *transport, struct connection *self);

/* NULL is allowed. */
void connection_free_tls(struct transport *transport, struct tls_stream *tls);

void connection_end_handshake(struct connection *self);

/* Takes over a file and a slot. NULL if it has had to close and free them. */
struct connection *connection_create(struct transport *transport, int fd, struct client_slot slot);

/* Has it closed at the end of the step. */
void connection_abort(struct transport *transport, struct connection *self, tyd_parting parting);

/* The same, with no word to its client. But TLS first says that it closes, if it can do so now. */
void connection_hang_up(struct transport *transport, struct connection *self, tyd_parting parting);

/* Room at the end of its output, or NULL if it is not open, or is aborted for want of that. */
static inline char *connection_extend(struct transport *transport, struct connection *self,
                                      size_t size) {
    if (UNLIKELY(self->state != CONNECTION_OPEN)) return NULL;
    struct shard *shard = transport->shard;
    size_t unsent = buffer_size(&self->output) + self->socket.unsent.size;
    bool is_over = unsent + size > (size_t)shard_limits(shard)->output_bytes;
    char *room = is_over ? NULL : buffer_extend(&self->output, &shard->heap, size);
    if (UNLIKELY(!room)) {
        counter_add(&shard->metrics.limit_output_bytes, is_over);
        connection_abort(transport, self, TYD_PARTED_SLOW);
    }
    connection_mark_dirty(transport, self);
    return room;
}

static inline bool connection_is_too_fast(const struct transport *transport,
                                          const struct connection *connection) {
    return UNLIKELY(connection->meter.allowance &&
                    connection->meter.held_until > shard_now(transport->shard));
}

static inline void connection_pay(const struct transport *transport,
                                  struct connection *connection) {
    if (connection->meter.allowance)
        meter_charge_frame(&connection->meter, shard_now(transport->shard));
}

/* Counts against its rate something that has been taken already. */
static inline void connection_charge(struct transport *transport, struct connection *connection) {
    connection->is_throttled |= connection_is_too_fast(transport, connection);
    connection_pay(transport, connection);
}

/* One socket, and what is on its way through it. */
#pragma once

#include <tickyard/client.h>

#include "base/buffer.h"
#include "net/client/gateway.h"
#include "net/transport/frame.h"
#include "net/transport/meter.h"
#include "net/transport/websocket.h"

typedef enum {
    CONNECTION_OPEN,
    CONNECTION_LEAVING,   /* to be closed, or handed over, once its output is sent */
    CONNECTION_LINGERING, /* all is sent, and its input is dropped until the peer closes too */
    CONNECTION_ABORTED,   /* to be closed at the end of the step */
    CONNECTION_CLOSING,   /* the reactor has yet to let go of it */
} connection_state;

typedef enum {
    TRANSPORT_TCP,
    TRANSPORT_WEBSOCKET,
    TRANSPORT_UNKNOWN,
    TRANSPORT_BEHIND_PROXY, /* its header comes first */
} transport;

/* The time for which a connection may stay with no client, if that is limited. */
struct handshake_deadline {
    struct waiter waiter;
    struct connection *connection;
    tyd_time end;
};

/* A registry's item. */
struct connection {
    alignas(16) uint32_t generation;
    uint32_t index;
    struct client *client; /* NULL until its first frame */
    struct socket socket;
    buffer input;   /* read, and not yet routed */
    buffer output;  /* waiting for the next write */
    buffer sending; /* in the write under way */
    list dirty;
    uint8_t state; /* a connection_state */
    uint8_t transport;
    bool has_finished; /* it will send no more */
    bool is_paused;
    bool is_throttled;
    bool made_progress;     /* a whole frame has come since the last flush */
    bool has_just_routed;   /* actors have had no step yet to answer its last frame */
    bool has_frame_waiting; /* a whole one, which its credit would allow */
    bool is_moving;
    uint16_t moves_to; /* that core */
    tyd_parting parting;
    struct waiter waiter;
    struct handshake_deadline *deadline; /* or NULL */
    struct meter meter;
    struct websocket websocket;
    struct client_slot slot;
};

static inline void connection_mark_dirty(struct gateway *gateway, struct connection *self) {
    if (list_is_empty(&self->dirty)) list_append(&gateway->dirty, &self->dirty);
}

void connection_end_handshake(struct connection *self);

/* Takes over a file and a slot. NULL if it has had to close and free them. */
struct connection *connection_create(struct gateway *gateway, int fd, struct client_slot slot);

/* Takes no more frames, and closes once what is queued has gone. */
void connection_leave(struct gateway *gateway, struct connection *self, tyd_parting parting);

/* The same, and ends its client too, with no resume. */
void connection_disconnect(struct gateway *gateway, struct connection *self, tyd_parting parting);

/* Has it closed at the end of the step. */
void connection_abort(struct gateway *gateway, struct connection *self, tyd_parting parting);

/* Brings the socket into line with the connection's state. */
void connection_flush(struct gateway *gateway, struct connection *self);

/* Once the reactor has let go: hands it over if it is moving, and frees it. */
void connection_conclude(struct gateway *gateway, struct connection *self);
void connection_free(struct gateway *gateway, struct connection *self);

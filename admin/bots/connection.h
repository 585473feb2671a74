/* Non-blocking connections to one server, over TCP or WebSocket, with or without TLS, served by one
 * thread. */
#pragma once

#include <tickyard/body.h>

#include "base/buffer.h"
#include "base/endpoint.h"
#include "base/random.h"
#include "bots/tls_client.h"
#include "common/list.h"
#include "net/transport/frame.h"

/* A connection fails if it gets a larger body, or has more bytes unsent. */
enum { CONNECTION_BODY_MAX = 1 << 20, CONNECTION_UNSENT_MAX = 1 << 20 };

typedef enum { CONNECTION_TCP = 0, CONNECTION_WEBSOCKET } connection_transport;
typedef enum {
    CONNECTION_CLOSED = 0,
    CONNECTION_CONNECTING,
    CONNECTION_SECURING,
    CONNECTION_UPGRADING,
    CONNECTION_OPEN
} connection_state;

typedef struct bot_connection bot_connection;

/* A callback may send on, close or connect any connection. CONTAINER_OF finds its owner. */
typedef struct {
    endpoint server;
    connection_transport transport;
    void (*on_open)(bot_connection *self); /* may be NULL */
    /* `body` lasts until this returns, or closes the connection. */
    void (*on_frame)(bot_connection *self, frame_header header, tyd_bytes body);
    /* The connection is closed already. This may come from within connection_connect and
     * connection_send. */
    void (*on_failure)(bot_connection *self, const char *why);
    tls_client_def tls;
} connection_group_def;

/* What a group of connections share. It must not move while it is open. */
typedef struct {
    connection_group_def def;
    bool is_stopped; /* `stop_fd` has become readable */
    int epoll;
    SSL_CTX *tls; /* or NULL */
    list unsent;  /* connections with output that no write has tried yet */
    heap heap;
    random_source random;
    tyd_reader wrapped; /* while wslay reads, as is the next */
    tyd_error fault;
} connection_group;

/* Zero is a closed connection. It must not move, or be freed, until it is closed and no call is
 * under way. It has no timeouts: those are its owner's. */
struct bot_connection {
    connection_group *group;
    connection_state state;
    int fd;
    uint32_t generation; /* counts closes, so that a callback's close is noticed */
    bool awaits_room;
    list unsent;
    buffer input;
    buffer output;
    struct tls_stream tls;                 /* it starts if its group has TLS */
    struct wslay_event_context *websocket; /* once it is upgraded */
};

/* TYD_FAILED. */
tyd_status connection_group_open(connection_group *self, const connection_group_def *def,
                                 int stop_fd, tyd_error *error);

/* Close its connections first. */
void connection_group_close(connection_group *self);

/* Writes what is queued, waits at most `wait` for events, and handles one batch of them. */
void connection_group_serve(connection_group *self, tyd_duration wait);

/* The connection must be closed. */
void connection_connect(bot_connection *self, connection_group *group);

/* To another node than the group's, whose name a WebSocket and TLS would still give. */
void connection_connect_to(bot_connection *self, connection_group *group, const endpoint *server);

/* Queues a frame for connection_group_serve to write. Does nothing unless it is open. */
void connection_send(bot_connection *self, uint16_t opcode, uint32_t request, tyd_bytes body);

/* Sends what the socket takes at once, with a WebSocket's close last. Harmless if it is closed. */
void connection_close(bot_connection *self);

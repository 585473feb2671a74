/* One core's connections. They carry frames, and know of clients only through these calls. */
#pragma once

#include <tickyard/client.h>

#include "net/transport/acceptor.h"
#include "net/transport/frame.h"
#include "net/transport/timeout_queue.h"

struct connection;

struct transport_events {
    /* False if the frame must stay in the input, to be offered again after actors have run. */
    bool (*take_frame)(struct transport *self, struct connection *connection, frame_header header,
                       const char *body);
    /* Each for a connection that has a client: that must end, with no resume; and it is closing. */
    void (*end_client)(struct transport *self, struct connection *connection, tyd_parting parting);
    void (*lose)(struct transport *self, struct connection *connection);
};

/* What a connection waits for. */
typedef enum {
    WAIT_IDLE,       /* its next frame */
    WAIT_UNFINISHED, /* the rest of one, or the peer to take its last bytes */
    WAIT_THROTTLED,  /* its rate to allow more */
    WAIT_HANDSHAKE,  /* the next look at its handshake's deadline */
    WAIT_LINGER,     /* the peer to close too */
    WAITS,
} wait_reason;

/* The TLS handshakes that have input, and wait for a turn. See tls_queue.h. */
struct tls_queue {
    list fresh; /* they have had none */
    list begun;
    int begun_in_a_row;
    tyd_time yields_until; /* to any other work */
};

struct transport {
    struct shard *shard;
    struct reactor *reactor;
    struct admission *admission;
    const struct transport_events *events;
    registry connections;
    list dirty; /* connections with something to do at the end of the step */
    struct timeout_queue timeouts[WAITS]; /* the first of a chain */
    tyd_time next_check; /* moved only when it comes, so that traffic does not reset the timerfd */
    struct websocket_reader *spare_reader;
    bool has_written; /* in the last flush */
    bool ignores_input;
    tyd_time leave_by; /* TYD_FOREVER until clients are told to leave */
    struct tls_queue tls_queue;
    struct acceptor acceptor;
};

/* Starts a wait, in place of any other. */
static inline void transport_wait(struct transport *self, struct waiter *waiter,
                                  struct timeout_queue *among) {
    waiter_stop(waiter);
    waiter->queue = among;
    waiter->deadline = time_after(shard_now(self->shard), among->timeout);
    list_append(&among->waiters, &waiter->link);
    self->next_check = MIN(self->next_check, waiter->deadline);
}

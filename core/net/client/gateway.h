/* A gateway is one core's connections and clients: it turns their bytes into messages, and answers
 * into bytes. */
#pragma once

#include "net/transport/acceptor.h"
#include "net/transport/timeout_queue.h"

typedef enum {
    WAIT_IDLE,       /* a connection, for its next frame */
    WAIT_UNFINISHED, /* for the rest of one, or to take its last bytes */
    WAIT_THROTTLED,  /* for its rate to allow more */
    WAIT_HANDSHAKE,  /* for the next look at the end of its visit */
    WAIT_LINGER,     /* for the peer to close too */
    WAIT_LOGIN,      /* a client */
    WAIT_AWAY,
    WAIT_HOPELESS, /* it is away, and has missed too much */
    WAIT_EVICTED,  /* it is away, and its frames have made room for others' */
    WAITS,
} wait_reason;

struct gateway {
    struct shard *shard;
    struct reactor *reactor;
    struct admission *admission;
    registry connections;
    registry clients;
    struct subscriber_table groups;
    list dirty; /* connections with something to do at the end of the step */
    struct timeout_queue timeouts[WAITS];
    tyd_time next_check; /* moved only when it comes, so that traffic does not reset the timerfd */
    list light_sessions, heavy_sessions; /* dropped clients' sessions: see dropped.c */
    struct websocket_reader *spare_reader;
    bool has_written; /* in the last flush */
    bool ignores_input;
    tyd_time leave_by; /* TYD_FOREVER until clients are told to leave */
    struct acceptor acceptor;
};

void gateway_init(struct gateway *gateway, struct shard *shard, struct admission *admission);

/* Closes what is left, destroys the reactor, then frees the buffers that it may have been using. */
void gateway_destroy(struct gateway *gateway);

static inline struct gateway *gateway_of(const struct shard *shard) {
    return shard->to_client_context;
}

/* Starts a wait, in place of any other. */
void gateway_wait(struct gateway *gateway, struct waiter *waiter, wait_reason reason);

/* Ends a step: closes what is out of time, goes on with paused input, and writes once to each
 * connection that has output. */
void gateway_flush(struct gateway *gateway);

/* When gateway_flush next has work. */
tyd_time gateway_deadline(const struct gateway *gateway);

/* For shutdown: no more connections, frames or resumes; and later, close each connection once it
 * has been sent what it is owed. */
void gateway_stop_input(struct gateway *gateway);
void gateway_dismiss_clients(struct gateway *gateway, tyd_duration patience);

/* A gateway is one core's clients: it turns their bytes into messages, and answers into bytes. */
#pragma once

#include "actor/shard.h"
#include "common/list.h"
#include "net/acceptor.h"

/* Clients that run out of time a fixed while after they joined, so the first is always next. */
struct patience {
    list clients;
    tyd_duration timeout;
    counter *hits;
};

struct gateway {
    struct shard *shard;
    struct reactor *reactor;
    registry clients;
    list dirty; /* clients with something to do at the end of the step */
    struct patience idle;
    struct patience unfinished;
    tyd_time next_check; /* moved only when it comes, so that traffic does not reset the timerfd */
    bool has_written;    /* in the last flush */
    bool ignores_input;
    tyd_time leave_by; /* TYD_FOREVER until clients are told to leave */
    struct acceptor acceptor;
};

void gateway_init(struct gateway *gateway, struct shard *shard, struct reactor *reactor);

/* Closes what is left, destroys the reactor, then frees the buffers that it may have been using. */
void gateway_destroy(struct gateway *gateway);

/* Ends a step: closes clients that are out of time, goes on with paused input, and writes once to
 * each client that has output. */
void gateway_flush(struct gateway *gateway);

/* When gateway_flush next has work. */
tyd_time gateway_deadline(const struct gateway *gateway);

/* For shutdown: no more connections or frames; and later, close each client once it has been sent
 * what it is owed. */
void gateway_stop_input(struct gateway *gateway);
void gateway_dismiss_clients(struct gateway *gateway, tyd_duration patience);

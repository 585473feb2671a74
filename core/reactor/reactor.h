/* One interface to time and sockets, over io_uring, epoll or a simulation. A reactor belongs to its
 * core's thread; only `wake` may be called from another. */
#pragma once

#include "base/endpoint.h"

/* A deadline that has always passed. */
#define DO_NOT_WAIT INT64_C(0)

/* Part of whatever owns a connection. It must not move or be freed until it is closed. A listener
 * has one too, which lasts as long as the reactor, and "reads" while it accepts. */
struct socket {
    int fd;
    bool is_reading;
    uint8_t flags;    /* the back end's own */
    tyd_bytes unsent; /* what is left of the one send under way */
};

/* These run inside `dispatch`. They may call `accept` and `discard`, and nothing else below. */
struct reactor_events {
    /* A negative `fd` is an errno value, and that listener has been turned off. */
    void (*accepted)(void *context, struct socket *listener, int fd);
    /* No bytes: the peer will send no more, and reading has been turned off. Bytes may still come
     * for a short while after reading is turned off. */
    void (*received)(void *context, struct socket *socket, tyd_bytes bytes);
    void (*sent)(void *context, struct socket *socket);
    void (*failed)(void *context, struct socket *socket);
    void (*closed)(void *context, struct socket *socket);
};

typedef enum {
    IO_DONE,
    IO_PENDING, /* an event follows: `sent` or `failed`, or `closed` */
    IO_FAILED,
} io_result;

typedef enum {
    CLOSE_GENTLY,
    CLOSE_ABRUPTLY, /* it also drops what the kernel has yet to send */
    CLOSE_NOTHING, /* the file is the caller's again. Until `closed`, bytes may still be received */
} close_manner;

struct reactor;

struct reactor_ops {
    const char *name;
    tyd_time (*now)(struct reactor *self);
    tyd_wall_time (*wall_now)(struct reactor *self);

    /* Sleeps until there are events, `wake` is called, the wall clock is set, or the deadline
     * comes. It may end early. */
    void (*wait)(struct reactor *self, tyd_time deadline);
    /* Reports a bounded number of the events that `wait` found. */
    void (*dispatch)(struct reactor *self);
    void (*wake)(struct reactor *self);

    /* Turns accepting on or off. */
    void (*accept)(struct reactor *self, struct socket *listener, bool is_on);
    /* Closes a listener, or a connection that is not attached. */
    void (*discard)(struct reactor *self, int fd);

    /* Zero if the connection has failed already. */
    endpoint (*peer)(struct reactor *self, int fd);

    /* Takes over `socket->fd` and starts reading. False leaves it the caller's. */
    bool (*attach)(struct reactor *self, struct socket *socket);
    void (*read)(struct reactor *self, struct socket *socket, bool is_on);
    /* Sends all of `socket->unsent`, whose bytes must stay as they are until it has. */
    io_result (*send)(struct reactor *self, struct socket *socket);
    /* Tells the peer that no more will be sent. No send may be under way. */
    void (*finish)(struct reactor *self, struct socket *socket);
    /* No event but `closed` follows. */
    io_result (*close)(struct reactor *self, struct socket *socket, close_manner manner);

    /* Every socket is closed first. */
    void (*destroy)(struct reactor *self);
};

struct reactor {
    const struct reactor_ops *ops;
    const struct reactor_events *events;
    void *context;
};

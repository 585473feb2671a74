/* Non-blocking connections to one server, over TCP or WebSocket, served by one thread. */
#pragma once

#include "base/address.h"
#include "base/buffer.h"
#include "base/random.h"
#include "common/list.h"
#include "net/transport/frame.h"

/* A line fails if it gets a larger body, or has more bytes unsent. */
enum { LINE_BODY_MAX = 1 << 20, LINE_UNSENT_MAX = 1 << 20 };

typedef enum { LINE_TCP = 0, LINE_WEBSOCKET } line_transport;
typedef enum { LINE_CLOSED = 0, LINE_CONNECTING, LINE_UPGRADING, LINE_OPEN } line_state;

typedef struct line line;

/* A callback may send on, close or connect any line. CONTAINER_OF finds a line's owner. */
typedef struct {
    endpoint server;
    line_transport transport;
    void (*on_open)(line *self); /* may be NULL */
    /* `body` lasts until this returns, or closes the line. */
    void (*on_frame)(line *self, frame_header header, tyd_bytes body);
    /* The line is closed already. This may come from within line_connect and line_send. */
    void (*on_failure)(line *self, const char *why);
} switchboard_def;

/* What a group of lines share. It must not move while it is open. */
typedef struct {
    switchboard_def def;
    bool is_stopped; /* `stop_fd` has become readable */
    int epoll;
    list unsent; /* lines with output that no write has tried yet */
    heap heap;
    random_source random;
} switchboard;

/* Zero is a closed line. It must not move, or be freed, until it is closed and no call is under
 * way. It has no timeouts: those are its owner's. */
struct line {
    switchboard *board;
    line_state state;
    int fd;
    uint32_t generation; /* counts closes, so that a callback's close is noticed */
    bool awaits_room;
    list unsent;
    buffer input;
    buffer output;
};

/* TYD_FAILED. */
tyd_status switchboard_open(switchboard *self, const switchboard_def *def, int stop_fd,
                            tyd_error *error);

/* Close its lines first. */
void switchboard_close(switchboard *self);

/* Writes what is queued, waits at most `wait` for events, and handles one batch of them. */
void switchboard_serve(switchboard *self, tyd_duration wait);

/* The line must be closed. */
void line_connect(line *self, switchboard *board);

/* Queues a frame for switchboard_serve to write. Does nothing unless the line is open. */
void line_send(line *self, uint16_t opcode, uint32_t request, tyd_bytes body);

/* Sends what the socket takes at once, with a WebSocket's close last. Harmless if it is closed. */
void line_close(line *self);

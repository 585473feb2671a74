/* One connected client. */
#pragma once

#include "base/buffer.h"
#include "net/frame.h"
#include "net/gateway.h"

typedef enum {
    CLIENT_OPEN,
    CLIENT_DOOMED,  /* to be closed at the end of the step; game code no longer finds it */
    CLIENT_CLOSING, /* the reactor has yet to let go of it */
    CLIENT_GONE,    /* it counts against the limit until the frames that it left are handled */
} client_state;

/* A registry's item. */
struct client {
    alignas(16) uint32_t generation;
    uint32_t index;
    uint32_t open_requests;
    uint32_t credit_used; /* by its frames that no handler has finished yet */
    struct socket socket;
    buffer input;     /* read, and not yet routed */
    buffer output;    /* waiting for the next write */
    buffer sending;   /* in the write under way */
    uint64_t *actors; /* by route slot; NULL until one is set */
    list dirty;
    list waiting;
    struct patience *patience; /* whose list `waiting` is in, or NULL */
    tyd_time waiting_since;
    client_state state;
    bool has_finished; /* it will send no more */
    bool is_paused;
    bool is_abrupt;         /* drop what the kernel has yet to send it */
    bool made_progress;     /* a whole frame has come since the last flush */
    bool has_just_routed;   /* actors have had no step yet to answer its last frame */
    bool has_frame_waiting; /* for that reason alone */
};

static inline uint64_t client_id(const struct gateway *gateway, const struct client *client) {
    return address_id(gateway->shard->core, client->generation, client->index);
}

static inline void client_mark_dirty(struct gateway *gateway, struct client *client) {
    if (list_is_empty(&client->dirty)) list_append(&gateway->dirty, &client->dirty);
}

/* Takes over a new connection. */
void client_adopt(struct gateway *gateway, int fd);

/* Has the client closed at the end of the step. `reason` may be NULL. */
void client_doom(struct gateway *gateway, struct client *client, counter *reason);

/* Brings the socket into line with the client's state. */
void client_flush(struct gateway *gateway, struct client *client);

/* Frees a client whose socket is closed, apart from its slot while frames hold its credit. */
void client_free(struct gateway *gateway, struct client *client);

void client_return_credit(struct gateway *gateway, struct client *client, uint32_t credit);

/* Queues a frame for the next write. */
void client_queue(struct gateway *gateway, struct client *client, frame_header header,
                  const void *body);

/* A connection to the listener. It carries one request, and has a deadline at every stage. */
#pragma once

#include "address.h"
#include "routes/reader.h"
#include "thread.h"

/* A response, as it goes on the wire. */
struct http_reply {
    struct errand errand;
    uint64_t connection;
    http_buffer bytes;
    size_t head_size;
};

/* NULL if memory runs out. */
struct http_reply *http_reply_new(uint64_t connection, uint32_t status,
                                  const http_content *content);
void http_reply_free(struct http_reply *self);

/* What all of a listener's connections have in common. */
typedef struct {
    struct own_thread thread;
    size_t body_max;
    tyd_duration timeout; /* to send the request, and again to take the response */
    tyd_time now;
    int64_t dropped; /* with no route's answer */
} http_port;

typedef enum { STAGE_READING, STAGE_HANDLING, STAGE_WRITING, STAGE_LINGERING, STAGE_CLOSED } stage;

typedef struct {
    uint64_t id;
    int fd;
    stage stage;
    tyd_time since; /* that stage began */
    char address[HTTP_ADDRESS_SIZE];
    http_reader reader;
    struct http_reply *reply;
    size_t written;
} http_connection;

/* The events of poll that it waits for. */
short http_connection_events(const http_connection *self);

/* Reads or writes if it `is_ready`, and then minds its deadline. A whole request is posted as
 * OP_ARRIVED: the connection's id, and a packed Request. */
void http_connection_serve(http_connection *self, http_port *port, bool is_ready);

/* It takes the reply, which is NULL if there was no memory for one. */
void http_connection_answer(http_connection *self, http_port *port, struct http_reply *reply);

void http_connection_close(http_connection *self);

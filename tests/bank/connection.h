/* A client's socket to a bank on loopback, with many requests in flight. */
#pragma once

#include <tickyard/sim.h>

enum { CONNECTION_BYTES = 64 << 10 };

/* It only turns a hang into a failure. */
enum { PATIENCE_MS = 60000 };

typedef struct {
    int socket; /* or -1, once it has closed */
    size_t input_size;
    size_t output_size;
    char input[CONNECTION_BYTES];
    char output[CONNECTION_BYTES];
} connection;

typedef void answer_fn(void *context, const tyd_frame *answer);

void connection_open(connection *self, uint16_t port);
void connection_close(connection *self);

/* It is sent by the next flush or exchange. */
void connection_queue(connection *self, tyd_frame request);
void connection_flush(connection *self);

/* Flushes them all, waits for input, and passes on each answer. Returns how many are still open. */
size_t connections_exchange(connection *all, size_t count, answer_fn *take, void *context);

/* From "IP:PORT", which other text may follow. */
uint16_t port_in(const char *address);

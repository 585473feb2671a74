/* One connection to one NATS server, from its first attempt to its end. */
#pragma once

#include <semaphore.h>

#include "cluster/carrier.h"
#include "nats/servers.h"

struct nats_connection;

typedef enum {
    CONNECTION_STARTING,
    CONNECTION_UP, /* a probe has come back */
    CONNECTION_ENDED,
} connection_state;

/* Starts to connect, and posts `changed` at each new state. `def` and `changed` must last until
 * nats_connection_destroy. NULL after an error. */
struct nats_connection *nats_connection_create(const carrier_def *def, const nats_server *server,
                                               sem_t *changed, tyd_error *error);

connection_state nats_connection_state_of(const struct nats_connection *self);

/* Once it has ended. */
tyd_error nats_connection_cause(const struct nats_connection *self);

/* Once it is up, from any thread. One that can't write for WRITE_TIMEOUT_MS ends. */
void nats_connection_send(struct nats_connection *self, uint64_t run, tyd_bytes packet);

/* The same, unless it would have to wait. What the socket has no room for goes with the next send.
 */
bool nats_connection_try_send(struct nats_connection *self, uint64_t run, tyd_bytes packet);

/* Whether anything has come since the last call. If not, it sends a probe. */
bool nats_connection_check(struct nats_connection *self);

/* Makes a send that is under way return. */
void nats_connection_interrupt(struct nats_connection *self);

/* No send may be under way. */
void nats_connection_destroy(struct nats_connection *self);

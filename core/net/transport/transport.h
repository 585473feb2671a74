/* Serves a core's connections. */
#pragma once

#include "net/transport/state.h"

void transport_init(struct transport *transport, struct shard *shard, struct admission *admission,
                    const struct transport_events *events);

/* Closes what is left, destroys the reactor, then frees the buffers that it may have been using. */
void transport_free(struct transport *transport);

/* Has it expire these too. Each has its timeout and its function. */
void transport_add_queues(struct transport *self, struct timeout_queue *queues, size_t count);

/* Ends a step: goes on with paused input, writes once to each connection that has output, gives
 * TLS handshakes their turns, and closes what is out of time. */
void transport_flush(struct transport *transport);

/* When that next has work. */
tyd_time transport_deadline(const struct transport *transport);

/* For shutdown: no more connections or frames; and later, close each connection once it has been
 * sent what it is owed. */
void transport_stop_input(struct transport *transport);
void transport_dismiss_all(struct transport *transport, tyd_duration patience);

void transport_validate(const struct transport *transport);

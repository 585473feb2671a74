/* A TLS handshake costs as much as thousands of messages, so a core's handshakes take turns. */
#pragma once

#include "net/transport/connection.h"

/* Gives some of those that wait their turns, within a budget. */
void tls_queue_serve(struct transport *transport, bool has_other_work);

static inline bool tls_queue_is_empty(const struct tls_queue *self) {
    return list_is_empty(&self->fresh) && list_is_empty(&self->begun);
}

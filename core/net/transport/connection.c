/* Opens and aborts connections. */
#include "net/transport/connection.h"

struct connection *connection_create(struct transport *transport, int fd, struct client_slot slot) {
    struct reactor *reactor = transport->reactor;
    uint32_t index;
    struct connection *self = registry_add(&transport->connections, &index);
    if (self) {
        *self = (struct connection){self->generation, index, .socket.fd = fd, .slot = slot};
        list_init(&self->dirty);
    }
    if (self && reactor->ops->attach(reactor, &self->socket)) {
        counter_add(&transport->shard->metrics.clients, 1);
        connection_mark_dirty(transport, self);
        return self;
    }
    if (self) registry_remove(&transport->connections, self, index);
    reactor->ops->discard(reactor, fd);
    counter_add(&transport->shard->metrics.clients_closed, 1);
    slot_free(transport->admission, &slot);
    return NULL;
}

void connection_end_handshake(struct connection *self) {
    if (self->deadline) waiter_stop(&self->deadline->waiter);
    free(self->deadline);
    self->deadline = NULL;
}

NOINLINE void connection_abort(struct transport *transport, struct connection *self,
                               tyd_parting parting) {
    if (self->state >= CONNECTION_ABORTED) return;
    /* A peer that has closed answers our last bytes with a reset, which is not why it has gone. */
    bool was_leaving = self->state != CONNECTION_OPEN && !self->is_moving;
    if (!was_leaving || parting != TYD_PARTED_LOST) self->parting = parting;
    self->state = CONNECTION_ABORTED;
    self->is_moving = false;
    connection_mark_dirty(transport, self);
}

void connection_hang_up(struct transport *transport, struct connection *self, tyd_parting parting) {
    if (!self->tls || self->state != CONNECTION_OPEN || buffer_size(&self->sending) > 0) {
        connection_abort(transport, self, parting);
        return;
    }
    self->state = CONNECTION_LEAVING;
    self->parting = parting;
    self->has_finished = true; /* so it does not linger */
    connection_mark_dirty(transport, self);
}

void connection_leave_queue(struct transport *transport, struct connection *self) {
    if (!connection_is_queued(self)) return;
    list_remove(&self->tls->turn);
    counter_subtract(&transport->shard->metrics.tls_handshakes_queued, 1);
}

void connection_free_tls(struct transport *transport, struct tls_stream *tls) {
    if (tls) tls_end(tls, &transport->shard->heap);
    free(tls);
}

const char *tyd_parting_name(tyd_parting parting) {
    static const char *const names[] = {"none",     "by_choice", "lost",     "silent",
                                        "slow",     "bad_input", "no_login", "kicked",
                                        "replaced", "shutdown",  "moved"};
    _Static_assert(COUNT_OF(names) == TYD_PARTED_MOVED + 1, "a parting has no name");
    return (size_t)parting < COUNT_OF(names) ? names[parting] : "unknown";
}

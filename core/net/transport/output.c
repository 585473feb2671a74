/* Ends a connection's output. */
#include "net/transport/output.h"

void connection_leave(struct transport *transport, struct connection *self, tyd_parting parting) {
    if (self->protocol == PROTOCOL_WEBSOCKET && !self->is_moving)
        websocket_close(transport, self, parting);
    if (self->state != CONNECTION_OPEN) return;
    self->state = CONNECTION_LEAVING;
    self->parting = parting;
    connection_mark_dirty(transport, self);
}

void connection_disconnect(struct transport *transport, struct connection *self,
                           tyd_parting parting) {
    if (self->credit) transport->events->end_client(transport, self, parting);
    connection_leave(transport, self, parting);
}

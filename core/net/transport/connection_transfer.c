/* Packs and unpacks connections. */
#include "net/transport/connection_transfer.h"

#include "net/transport/handshake.h"
#include "net/transport/output.h"
#include "scheduler/delivery.h"

/* The body of a KIND_ADOPT is this, and then the input. */
typedef struct {
    struct client_slot slot;
    uint8_t protocol;
    struct tls_stream *tls;
    struct websocket websocket;
    struct meter meter;
    tyd_time handshake_deadline;
} transfer_head;

void transfer_begin(struct transport *transport, struct connection *connection, uint32_t core) {
    connection->is_moving = true;
    connection->moves_to = (uint16_t)core;
    connection_leave(transport, connection, TYD_NOT_PARTED);
}

bool transfer_send(struct transport *transport, struct connection *connection) {
    struct shard *shard = transport->shard;
    tyd_bytes input = buffer_bytes(&connection->input);
    struct envelope *order = envelope_new(shard, KIND_ADOPT, core_id(shard, connection->moves_to));
    char *body =
        order ? envelope_make_body(&shard->heap, order, sizeof(transfer_head) + input.size) : NULL;
    if (!body) {
        if (order) envelope_free(shard, order);
        transport->reactor->ops->discard(transport->reactor, connection->socket.fd);
        return false;
    }
    transfer_head packed = {
        connection->slot,  connection->protocol,
        connection->tls,   connection->websocket,
        connection->meter, connection->deadline ? connection->deadline->end : TYD_FOREVER};
    memcpy(body, &packed, sizeof packed);
    if (input.size > 0) memcpy(body + sizeof packed, input.data, input.size);
    connection->slot = (struct client_slot){0};
    connection->tls = NULL;
    connection->websocket.reader = NULL;
    order->token = (uint64_t)connection->socket.fd;
    dispatch(shard, order);
    return true;
}

static void unpack(struct transport *transport, int fd, tyd_bytes body) {
    const transfer_head *packed = body.data;
    struct connection *connection = connection_create(transport, fd, packed->slot);
    if (!connection) {
        connection_free_tls(transport, packed->tls);
        websocket_reader_free(packed->websocket.reader);
        return;
    }
    connection->protocol = packed->protocol;
    connection->tls = packed->tls;
    connection->has_finished = packed->tls && packed->tls->has_heard_close;
    connection->websocket = packed->websocket;
    connection->meter = packed->meter;
    tyd_bytes input = {packed + 1, body.size - sizeof *packed};
    if (!buffer_append(&connection->input, &transport->shard->heap, input))
        connection_abort(transport, connection, TYD_PARTED_LOST);
    handshake_set_deadline(transport, connection, packed->handshake_deadline);
}

void transfer_receive(struct transport *transport, const struct envelope *order) {
    int fd = (int)order->token;
    if (order->size > 0) {
        unpack(transport, fd, envelope_body(order));
        return;
    }
    counter_add(&transport->shard->metrics.clients_accepted, 1);
    struct client_slot slot = {transport->reactor->ops->peer(transport->reactor, fd),
                               (uint16_t)transport->shard->core, (uint8_t)order->opcode,
                               .is_held = !order->handler, .is_spare = order->handler};
    struct connection *connection = connection_create(transport, fd, slot);
    if (connection) handshake_begin(transport, connection);
}

/* Leads a connection through its opening. */
#include "net/opening.h"

#include "net/proxy.h"
#include "net/upgrade.h"

/* As a frame's length, this would be far past any limit. */
#define HTTP_START "GET "

static void warn(struct gateway *gateway, const struct connection *connection, const char *why) {
    char peer[ENDPOINT_TEXT_SIZE];
    endpoint_format(&connection->seat.peer, peer);
    shard_warn(gateway->shard, NULL, "refused a connection from %s: %s", peer, why);
}

static void admit(struct gateway *gateway, struct connection *connection) {
    connection->transport = TRANSPORT_UNKNOWN;
    if (seat_count(gateway->entrance, &connection->seat)) return;
    counter_add(&gateway->shard->metrics.limit_address_clients, 1);
    warn(gateway, connection, "its address has as many as the limit address_clients");
    connection_doom(gateway, connection, TYD_PARTED_KICKED);
}

void opening_begin(struct gateway *gateway, struct connection *connection) {
    connection->transport = TRANSPORT_BEHIND_PROXY;
    if (!gateway->entrance->expects_proxy) admit(gateway, connection);
}

static void take_proxy_header(struct gateway *gateway, struct connection *connection) {
    size_t size = 0;
    if (!proxy_read(buffer_bytes(&connection->input), &connection->seat.peer, &size)) {
        counter_add(&gateway->shard->metrics.openings_refused, 1);
        warn(gateway, connection, "proxy_protocol is on, and it sent no valid PROXY header");
        connection_doom(gateway, connection, TYD_PARTED_BAD_INPUT);
    } else if (size > 0) {
        buffer_consume(&connection->input, &gateway->shard->heap, size);
        admit(gateway, connection);
    }
}

/* A page is the module's own, so it may pass `output_bytes`. */
static void take_request(struct gateway *gateway, struct connection *connection) {
    struct shard *shard = gateway->shard;
    upgrade_answer answer;
    size_t size =
        upgrade_read(buffer_bytes(&connection->input), gateway->entrance, shard->catalog, &answer);
    if (size == 0) return;
    buffer_consume(&connection->input, &shard->heap, size);
    if (!buffer_append(&connection->output, &shard->heap,
                       tyd_bytes_of(answer.head, strlen(answer.head))) ||
        !buffer_append(&connection->output, &shard->heap, answer.content)) {
        connection_doom(gateway, connection, TYD_PARTED_LOST);
    } else if (answer.is_upgraded) {
        counter_add(&shard->metrics.websockets_opened, 1);
        connection->transport = TRANSPORT_WEBSOCKET;
        connection->made_progress = true;
    } else {
        counter_add(&shard->metrics.openings_refused, answer.fault != NULL);
        if (answer.fault) warn(gateway, connection, answer.fault);
        connection_leave(gateway, connection, TYD_PARTED_BY_CHOICE);
    }
}

void opening_continue(struct gateway *gateway, struct connection *connection) {
    if (connection->transport == TRANSPORT_BEHIND_PROXY) take_proxy_header(gateway, connection);
    tyd_bytes start = buffer_bytes(&connection->input);
    if (connection->transport != TRANSPORT_UNKNOWN || connection->state != CONNECTION_OPEN ||
        start.size == 0)
        return;
    if (memcmp(start.data, HTTP_START, MIN(start.size, strlen(HTTP_START))) == 0) {
        take_request(gateway, connection);
    } else {
        connection->transport = TRANSPORT_TCP;
    }
}

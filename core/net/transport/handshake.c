/* Leads a connection through its handshake. */
#include "net/transport/handshake.h"

#include "net/transport/output.h"
#include "net/transport/proxy.h"
#include "net/transport/upgrade.h"

static void warn(struct transport *transport, const struct connection *connection,
                 const char *why) {
    if (!shard_may_log(transport->shard, &transport->acceptor.refusals)) return;
    char peer[ENDPOINT_TEXT_SIZE];
    endpoint_format(&connection->slot.peer, peer);
    shard_log(transport->shard, TYD_LOG_WARNING, NULL, "refused a connection from %s: %s", peer,
              why);
}

void handshake_turn_away(struct transport *transport, struct connection *connection) {
    metrics *counts = &transport->shard->metrics;
    bool is_full = !connection->slot.is_held;
    counter_add(is_full ? &counts->limit_clients : &counts->limit_address_clients, 1);
    warn(transport, connection,
         is_full ? "the server has as many as the limit clients"
                 : "its address has as many as the limit address_clients");
    connection_abort(transport, connection, TYD_PARTED_KICKED);
}

void handshake_set_deadline(struct transport *transport, struct connection *connection,
                            tyd_time end) {
    if (end == TYD_FOREVER || connection->state != CONNECTION_OPEN) return;
    struct handshake_deadline *deadline = connection->deadline;
    if (!deadline) {
        deadline = connection->deadline = malloc(sizeof *deadline);
        if (!deadline) {
            connection_abort(transport, connection, TYD_PARTED_LOST);
            return;
        }
        *deadline = (struct handshake_deadline){.connection = connection, .end = end};
    }
    deadline->end = MIN(deadline->end, end);
    if (shard_now(transport->shard) < deadline->end) {
        transport_wait(transport, &deadline->waiter, &transport->timeouts[WAIT_HANDSHAKE]);
        return;
    }
    metrics *counts = &transport->shard->metrics;
    bool is_spare = connection->slot.is_spare;
    counter_add(is_spare ? &counts->limit_frame_timeout : &counts->limit_login_timeout, 1);
    connection_leave(transport, connection, is_spare ? TYD_PARTED_SILENT : TYD_PARTED_NO_LOGIN);
}

static void start_deadline(struct transport *transport, struct connection *connection) {
    const tyd_limits *limits = shard_limits(transport->shard);
    tyd_duration most = connection->slot.is_spare              ? limits->frame_timeout
                        : transport->admission->has_login_gate ? limits->login_timeout
                                                               : TYD_FOREVER;
    handshake_set_deadline(transport, connection, time_after(shard_now(transport->shard), most));
}

static void admit(struct transport *transport, struct connection *connection) {
    connection->protocol = PROTOCOL_UNKNOWN;
    if (!meter_start(&connection->meter, transport->admission, &connection->slot.peer,
                     shard_now(transport->shard))) {
        counter_add(&transport->shard->metrics.limit_address_rate, 1);
        warn(transport, connection, "its address is far over the limit address_rate");
        connection_abort(transport, connection, TYD_PARTED_KICKED);
    } else if (!slot_count(transport->admission, &connection->slot)) {
        handshake_turn_away(transport, connection);
    }
    start_deadline(transport, connection);
}

void handshake_begin(struct transport *transport, struct connection *connection) {
    connection->protocol = PROTOCOL_BEHIND_PROXY;
    (transport->admission->expects_proxy ? start_deadline : admit)(transport, connection);
}

static void take_proxy_header(struct transport *transport, struct connection *connection) {
    size_t size = 0;
    if (!proxy_read(buffer_bytes(&connection->input), &connection->slot.peer, &size)) {
        counter_add(&transport->shard->metrics.openings_refused, 1);
        warn(transport, connection, "proxy_protocol is on, and it sent no valid PROXY header");
        connection_abort(transport, connection, TYD_PARTED_BAD_INPUT);
    } else if (size > 0) {
        buffer_consume(&connection->input, &transport->shard->heap, size);
        admit(transport, connection);
    }
}

/* A page's size was checked at the start. */
static void take_request(struct transport *transport, struct connection *connection) {
    struct shard *shard = transport->shard;
    upgrade_answer answer;
    size_t size = upgrade_read(buffer_bytes(&connection->input), &transport->admission->origins,
                               shard->catalog, &answer);
    if (size == 0) return;
    buffer_consume(&connection->input, &shard->heap, size);
    meter_charge_address(&connection->meter, answer.content.size / METER_BYTES, shard_now(shard));
    if (!buffer_append(&connection->output, &shard->heap,
                       tyd_bytes_of(answer.head, strlen(answer.head))) ||
        !buffer_append(&connection->output, &shard->heap, answer.content)) {
        connection_abort(transport, connection, TYD_PARTED_LOST);
    } else if (answer.is_upgraded) {
        counter_add(&shard->metrics.websockets_opened, 1);
        connection->protocol = PROTOCOL_WEBSOCKET;
        connection->made_progress = true;
    } else {
        counter_add(&shard->metrics.openings_refused, answer.fault != NULL);
        if (answer.fault) warn(transport, connection, answer.fault);
        connection_leave(transport, connection, TYD_PARTED_BY_CHOICE);
    }
}

void handshake_continue(struct transport *transport, struct connection *connection) {
    if (connection->protocol == PROTOCOL_BEHIND_PROXY) take_proxy_header(transport, connection);
    tyd_bytes start = buffer_bytes(&connection->input);
    if (connection->protocol != PROTOCOL_UNKNOWN || connection->state != CONNECTION_OPEN ||
        start.size == 0)
        return;
    if (upgrade_may_begin(start)) {
        take_request(transport, connection);
    } else {
        connection->protocol = PROTOCOL_TCP;
    }
}

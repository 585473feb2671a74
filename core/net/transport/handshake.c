/* Leads a connection through its handshake. */
#include "net/transport/handshake.h"

#include <openssl/ssl.h>
#include <stdio.h>

#include "net/tls/certificate.h"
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

static void refuse(struct transport *transport, struct connection *connection, const char *why) {
    counter_add(&transport->shard->metrics.openings_refused, 1);
    warn(transport, connection, why);
    connection_abort(transport, connection, TYD_PARTED_BAD_INPUT);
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
    tyd_duration most = connection->slot.is_spare                   ? limits->frame_timeout
                        : transport->shard->catalog->has_login_gate ? limits->login_timeout
                                                                    : TYD_FOREVER;
    handshake_set_deadline(transport, connection, time_after(shard_now(transport->shard), most));
}

static void admit(struct transport *transport, struct connection *connection) {
    bool is_tls = connection_listener(transport, connection)->certificate != NULL;
    connection->protocol = is_tls ? PROTOCOL_TLS_HANDSHAKE : PROTOCOL_UNKNOWN;
    if (!meter_start(&connection->meter, transport->admission, &connection->slot.peer,
                     is_tls ? METER_TLS_CONNECTION : METER_CONNECTION,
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
    connection->protocol = PROTOCOL_PROXY_HEADER;
    bool expects_proxy = connection_listener(transport, connection)->expects_proxy;
    (expects_proxy ? start_deadline : admit)(transport, connection);
}

static void take_proxy_header(struct transport *transport, struct connection *connection) {
    size_t size = 0;
    if (!proxy_read(buffer_bytes(&connection->input), &connection->slot.peer, &size)) {
        refuse(transport, connection, "proxy_protocol is on, and it sent no valid PROXY header");
    } else if (size > 0) {
        buffer_consume(&connection->input, &transport->shard->heap, size);
        admit(transport, connection);
    }
}

/* A page's size was checked at the start. */
static void answer_request(struct transport *transport, struct connection *connection,
                           const upgrade_answer *answer) {
    struct shard *shard = transport->shard;
    meter_charge_address(&connection->meter, answer->content.size / METER_BYTES, shard_now(shard));
    if (!buffer_append(&connection->output, &shard->heap, tyd_text(answer->head)) ||
        !buffer_append(&connection->output, &shard->heap, answer->content)) {
        connection_abort(transport, connection, TYD_PARTED_LOST);
    } else if (answer->is_upgraded) {
        counter_add(&shard->metrics.websockets_opened, 1);
        connection->protocol = PROTOCOL_WEBSOCKET;
        connection->made_progress = true;
    } else {
        counter_add(&shard->metrics.openings_refused, answer->fault != NULL);
        if (answer->fault) warn(transport, connection, answer->fault);
        connection_leave(transport, connection, TYD_PARTED_BY_CHOICE);
    }
}

/* A person may be at the other end of HTTP, so that gets an answer. */
static void refuse_plain(struct transport *transport, struct connection *connection,
                         tyd_bytes start) {
    if (upgrade_may_begin(start) && start.size > 1) {
        upgrade_answer answer;
        upgrade_refuse_plain(&answer);
        answer_request(transport, connection, &answer);
    } else if (proxy_may_begin(start) && start.size > 1) {
        refuse(transport, connection,
               "it sent a PROXY header, and this port has no proxy_protocol");
    } else {
        refuse(transport, connection, "this port speaks TLS, and it sent plain bytes");
    }
}

/* OpenSSL's work, even on making its state, waits for the turn. */
static void queue_tls(struct transport *transport, struct connection *connection, tyd_bytes start) {
    if (connection_is_queued(connection)) return;
    list *among = connection->tls ? &transport->tls_queue.begun : &transport->tls_queue.fresh;
    if (!connection->tls && !tls_may_begin(start)) {
        refuse_plain(transport, connection, start);
    } else if (!connection->tls && !(connection->tls = calloc(1, sizeof *connection->tls))) {
        connection_abort(transport, connection, TYD_PARTED_LOST);
    } else {
        connection->tls->owner = connection;
        list_append(among, &connection->tls->turn);
        counter_add(&transport->shard->metrics.tls_handshakes_queued, 1);
    }
}

void handshake_take_turn(struct transport *transport, struct connection *connection) {
    struct shard *shard = transport->shard;
    struct tls_stream *tls = connection->tls;
    if (!tls->ssl)
        tls_start(tls, certificate_accept(connection_listener(transport, connection)->certificate));
    tyd_reader source = tyd_reader_of(buffer_bytes(&connection->input));
    tls_shake(tls, &shard->heap, &source);
    buffer_consume(&connection->input, &shard->heap, buffer_size(&connection->input) - source.left);
    if (tls->fault) {
        char why[200];
        snprintf(why, sizeof why, "its TLS handshake failed: %s", tls->fault);
        counter_add(&shard->metrics.openings_refused, 1);
        warn(transport, connection, why);
        connection_leave(transport, connection, TYD_PARTED_BAD_INPUT);
    } else if (tls->is_established) {
        counter_add(&shard->metrics.tls_handshakes, 1);
        counter_add(&shard->metrics.tls_handshakes_resumed, SSL_session_reused(tls->ssl) == 1);
        connection->protocol = PROTOCOL_UNKNOWN;
        connection->made_progress = true;
    }
}

/* Many clients that refuse a certificate send no alert, or lose it in a reset. */
void handshake_note_unfinished(struct transport *transport, const struct connection *connection) {
    const struct tls_stream *tls = connection->tls;
    bool has_left =
        connection->parting == TYD_PARTED_LOST || connection->parting == TYD_PARTED_BY_CHOICE;
    if (!has_left || !tls || !tls->ssl || tls->fault) return;
    counter_add(&transport->shard->metrics.openings_refused, 1);
    warn(transport, connection,
         "its TLS handshake failed: it hung up, as one does that distrusts the certificate");
}

bool handshake_refuse_tls(struct transport *transport, struct connection *connection,
                          const char header[FRAME_HEADER_SIZE]) {
    if (connection->credit || connection->tls || connection->protocol != PROTOCOL_TCP ||
        !tls_may_begin(tyd_bytes_of(header, FRAME_HEADER_SIZE)))
        return false;
    refuse(transport, connection, "it began TLS, and this port has no tls_cert");
    return true;
}

static void take_request(struct transport *transport, struct connection *connection) {
    upgrade_answer answer;
    size_t size = upgrade_read(buffer_bytes(&connection->input), &transport->admission->origins,
                               connection_listener(transport, connection),
                               transport->shard->catalog, &answer);
    if (size == 0) return;
    buffer_consume(&connection->input, &transport->shard->heap, size);
    answer_request(transport, connection, &answer);
}

void handshake_continue(struct transport *transport, struct connection *connection) {
    if (connection->protocol == PROTOCOL_PROXY_HEADER) take_proxy_header(transport, connection);
    tyd_bytes start = buffer_bytes(&connection->input);
    if (connection->protocol == PROTOCOL_PROXY_HEADER || connection->state != CONNECTION_OPEN ||
        start.size == 0)
        return;
    if (connection->protocol == PROTOCOL_TLS_HANDSHAKE) {
        queue_tls(transport, connection, start);
    } else if (upgrade_may_begin(start)) {
        take_request(transport, connection);
    } else {
        connection->protocol = PROTOCOL_TCP;
    }
}

/* Finds frames, and decides when each may go on. */
#include "net/transport/input.h"

#include "net/transport/handshake.h"
#include "net/transport/output.h"

static counter *credit_limit_reached(struct shard *shard, const struct credit *credit) {
    if (UNLIKELY(!credit)) return NULL;
    const tyd_limits *limits = shard_limits(shard);
    if (credit->used >= limits->input_bytes) return &shard->metrics.limit_input_bytes;
    if (credit->open_requests >= limits->client_requests)
        return &shard->metrics.limit_client_requests;
    return NULL;
}

counter *input_limit_reached(struct transport *transport, const struct connection *connection) {
    struct shard *shard = transport->shard;
    if (transport->ignores_input) return NULL;
    if (connection->is_throttled)
        return meter_blames_address(&connection->meter) ? &shard->metrics.limit_address_rate
                                                        : &shard->metrics.limit_client_rate;
    if ((connection->has_frame_waiting || connection_is_queued(connection)) &&
        buffer_size(&connection->input) >= (size_t)shard_limits(shard)->input_bytes)
        return &shard->metrics.limit_input_bytes;
    return credit_limit_reached(shard, connection->credit);
}

/* A read that ends no frame costs as much as one that does. */
static void pay_for_read(const struct transport *transport, struct connection *connection,
                         size_t size) {
    size_t frames = size / METER_BYTES + !connection->made_progress;
    meter_charge_address(&connection->meter, frames, shard_now(transport->shard));
    if (frames > 0) connection->is_throttled |= connection_is_too_fast(transport, connection);
}

bool input_has_whole_frame(const struct connection *connection) {
    tyd_bytes held = buffer_bytes(&connection->input);
    return held.size >= FRAME_HEADER_SIZE &&
           held.size - FRAME_HEADER_SIZE >= frame_header_read(held.data).body_size;
}

/* False if it must stay in the input. */
static bool take_frame(struct transport *transport, struct connection *connection,
                       frame_header header, const char *body) {
    if (connection_is_too_fast(transport, connection)) {
        connection->is_throttled = true;
        return false;
    }
    if (UNLIKELY(!connection->credit) && connection->slot.is_spare &&
        header.opcode != OPCODE_RESUME) {
        handshake_turn_away(transport, connection);
        return false;
    }
    return transport->events->take_frame(transport, connection, header, body);
}

/* Passes on the whole frames at the start of `bytes`, and returns their size. */
static size_t take_frames(struct transport *transport, struct connection *connection,
                          tyd_bytes bytes) {
    struct shard *shard = transport->shard;
    size_t taken = 0;
    connection->has_frame_waiting = false;
    while (bytes.size - taken >= FRAME_HEADER_SIZE && connection->state == CONNECTION_OPEN) {
        const char *frame = (const char *)bytes.data + taken;
        frame_header header = frame_header_read(frame);
        if (UNLIKELY(header.body_size > shard_limits(shard)->frame_bytes)) {
            if (handshake_refuse_tls(transport, connection, frame)) break;
            counter_add(&shard->metrics.limit_frame_bytes, 1);
            connection_disconnect(transport, connection, TYD_PARTED_BAD_INPUT);
            break;
        }
        size_t size = FRAME_HEADER_SIZE + (size_t)header.body_size;
        if (bytes.size - taken < size || credit_limit_reached(shard, connection->credit)) break;
        if (!take_frame(transport, connection, header, frame + FRAME_HEADER_SIZE)) {
            connection->has_frame_waiting = true;
            break;
        }
        taken += size;
        connection_pay(transport, connection);
        connection->made_progress = true;
        counter_add(&shard->metrics.frames_received, 1);
    }
    return taken;
}

static void take_buffered(struct transport *transport, struct connection *connection) {
    if (connection->protocol >= PROTOCOL_UNKNOWN) return;
    size_t taken = take_frames(transport, connection, buffer_bytes(&connection->input));
    buffer_consume(&connection->input, &transport->shard->heap, taken);
}

static bool is_heard(const struct connection *connection) {
    return connection->state == CONNECTION_OPEN || connection->is_moving;
}

static void keep(struct transport *transport, struct connection *connection, tyd_bytes bytes) {
    if (is_heard(connection) && !buffer_append(&connection->input, &transport->shard->heap, bytes))
        connection_abort(transport, connection, TYD_PARTED_LOST);
}

static void take_handshake(struct transport *transport, struct connection *connection,
                           tyd_bytes bytes) {
    keep(transport, connection, bytes);
    if (connection->state == CONNECTION_OPEN) handshake_continue(transport, connection);
    if (connection->protocol != PROTOCOL_WEBSOCKET) return;
    buffer wrapped = connection->input;
    connection->input = (buffer){0};
    websocket_unwrap(transport, connection, buffer_bytes(&wrapped));
    buffer_clear(&wrapped, &transport->shard->heap);
}

static void take_bytes(struct transport *transport, struct connection *connection,
                       tyd_bytes bytes) {
    /* Usually nothing is left over, and frames go straight from the reactor's buffer. */
    if (LIKELY(connection->protocol == PROTOCOL_TCP && buffer_size(&connection->input) == 0)) {
        size_t taken = take_frames(transport, connection, bytes);
        keep(transport, connection,
             tyd_bytes_of((const char *)bytes.data + taken, bytes.size - taken));
        return;
    }
    if (connection->protocol == PROTOCOL_TCP) {
        keep(transport, connection, bytes);
    } else if (connection->protocol == PROTOCOL_WEBSOCKET) {
        websocket_unwrap(transport, connection, bytes);
    } else {
        take_handshake(transport, connection, bytes);
    }
    take_buffered(transport, connection);
}

static void end_broken_tls(struct transport *transport, struct connection *connection) {
    struct shard *shard = transport->shard;
    counter_add(&shard->metrics.tls_faults, 1);
    if (shard_may_log(shard, &transport->acceptor.refusals))
        shard_log(shard, TYD_LOG_WARNING, NULL, "closed a connection whose TLS broke: %s",
                  connection->tls->fault);
    /* Anyone on the way may have done it, so its client can still resume. */
    connection_hang_up(transport, connection, TYD_PARTED_LOST);
}

/* A read's first record is paid for with the read. */
NOINLINE static void take_records(struct transport *transport, struct connection *connection,
                                  tyd_bytes bytes) {
    struct tls_stream *tls = connection->tls;
    tyd_reader source = tyd_reader_of(bytes);
    char plain[TLS_RECORD_MAX];
    tls->records = 0;
    for (size_t size;
         is_heard(connection) && (size = tls_read(tls, &transport->shard->heap, &source, plain));)
        take_bytes(transport, connection, tyd_bytes_of(plain, size));
    if (tls->records > 1)
        meter_charge_address(&connection->meter, tls->records - 1, shard_now(transport->shard));
    connection->has_finished |= tls->has_heard_close;
    if (UNLIKELY(tls->fault)) end_broken_tls(transport, connection);
}

void input_begin_tls(struct transport *transport, struct connection *connection) {
    buffer records = connection->input;
    connection->input = (buffer){0};
    take_records(transport, connection, buffer_bytes(&records));
    buffer_clear(&records, &transport->shard->heap);
}

void input_receive(struct transport *transport, struct connection *connection, tyd_bytes bytes) {
    counter_add(&transport->shard->metrics.bytes_received, bytes.size);
    if (bytes.size == 0) connection->has_finished = true;
    if (connection->state == CONNECTION_OPEN ||
        (bytes.size == 0 && connection->state == CONNECTION_LINGERING))
        connection_mark_dirty(transport, connection);
    if (bytes.size == 0) return;
    if (is_heard(connection) && !transport->ignores_input) {
        bool is_sealed = connection->tls && connection->tls->is_established;
        (is_sealed ? take_records : take_bytes)(transport, connection, bytes);
    }
    if (connection->meter.allowance) pay_for_read(transport, connection, bytes.size);
}

void input_resume(struct transport *transport, struct connection *connection) {
    connection->has_just_routed = false;
    connection->is_throttled =
        connection->is_throttled && connection_is_too_fast(transport, connection);
    if (transport->ignores_input) {
        buffer_clear(&connection->input, &transport->shard->heap);
        connection->has_frame_waiting = connection->is_throttled = false;
    } else if (buffer_size(&connection->input) > 0) {
        take_buffered(transport, connection);
    }
}

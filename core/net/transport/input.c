/* Finds frames, and decides when each may go on. */
#include "net/transport/input.h"

#include "net/client/routes.h"
#include "net/client/session.h"
#include "net/transport/handshake.h"

static counter *credit_limit_reached(struct shard *shard, const struct client *client) {
    if (UNLIKELY(!client)) return NULL;
    const tyd_limits *limits = shard_limits(shard);
    if (client->credit_used >= limits->input_bytes) return &shard->metrics.limit_input_bytes;
    if (client->open_requests >= limits->client_requests)
        return &shard->metrics.limit_client_requests;
    return NULL;
}

counter *input_limit_reached(struct gateway *gateway, const struct connection *connection) {
    struct shard *shard = gateway->shard;
    if (gateway->ignores_input) return NULL;
    if (connection->is_throttled) {
        return meter_blames_address(&connection->meter) ? &shard->metrics.limit_address_rate
                                                        : &shard->metrics.limit_client_rate;
    }
    if (connection->has_frame_waiting &&
        buffer_size(&connection->input) >= (size_t)shard_limits(shard)->input_bytes) {
        return &shard->metrics.limit_input_bytes;
    }
    return credit_limit_reached(shard, connection->client);
}

static bool is_too_fast(const struct gateway *gateway, const struct connection *connection) {
    return UNLIKELY(connection->meter.allowance &&
                    connection->meter.held_until > shard_now(gateway->shard));
}

static void pay(const struct gateway *gateway, struct connection *connection) {
    if (connection->meter.allowance)
        meter_charge_frame(&connection->meter, shard_now(gateway->shard));
}

/* A read that ends no frame costs as much as one that does. */
static void pay_for_read(const struct gateway *gateway, struct connection *connection,
                         size_t size) {
    size_t frames = size / METER_BYTES + !connection->made_progress;
    meter_charge_address(&connection->meter, frames, shard_now(gateway->shard));
    if (frames > 0) connection->is_throttled |= is_too_fast(gateway, connection);
}

void input_charge(struct gateway *gateway, struct connection *connection) {
    connection->is_throttled |= is_too_fast(gateway, connection);
    pay(gateway, connection);
}

bool input_has_whole_frame(const struct connection *connection) {
    tyd_bytes held = buffer_bytes(&connection->input);
    return held.size >= FRAME_HEADER_SIZE &&
           held.size - FRAME_HEADER_SIZE >= frame_header_read(held.data).body_size;
}

/* False if it must stay in the input. */
static bool take_frame(struct gateway *gateway, struct connection *connection, frame_header header,
                       const char *body) {
    if (is_too_fast(gateway, connection)) {
        connection->is_throttled = true;
        return false;
    }
    if (UNLIKELY(!connection->client) && connection->slot.is_spare &&
        header.opcode != OPCODE_RESUME) {
        handshake_turn_away(gateway, connection);
        return false;
    }
    if (UNLIKELY(opcode_is_for_session(header.opcode)))
        return session_take_frame(gateway, connection, header, body);
    if (UNLIKELY(!connection->client) && !client_create(gateway, connection, NULL)) return false;
    if (!routes_take_frame(gateway, connection->client, header, body)) return false;
    connection->client->frames_taken++;
    return true;
}

/* Routes the whole frames at the start of `bytes`, and returns their size. */
static size_t take_frames(struct gateway *gateway, struct connection *connection, tyd_bytes bytes) {
    struct shard *shard = gateway->shard;
    size_t taken = 0;
    connection->has_frame_waiting = false;
    while (bytes.size - taken >= FRAME_HEADER_SIZE && connection->state == CONNECTION_OPEN) {
        const char *frame = (const char *)bytes.data + taken;
        frame_header header = frame_header_read(frame);
        if (UNLIKELY(header.body_size > shard_limits(shard)->frame_bytes)) {
            counter_add(&shard->metrics.limit_frame_bytes, 1);
            connection_disconnect(gateway, connection, TYD_PARTED_BAD_INPUT);
            break;
        }
        size_t size = FRAME_HEADER_SIZE + (size_t)header.body_size;
        if (bytes.size - taken < size || credit_limit_reached(shard, connection->client)) break;
        if (!take_frame(gateway, connection, header, frame + FRAME_HEADER_SIZE)) {
            connection->has_frame_waiting = true;
            break;
        }
        taken += size;
        pay(gateway, connection);
        connection->made_progress = true;
        counter_add(&shard->metrics.frames_received, 1);
    }
    return taken;
}

static void take_buffered(struct gateway *gateway, struct connection *connection) {
    if (connection->transport >= TRANSPORT_UNKNOWN) return;
    size_t taken = take_frames(gateway, connection, buffer_bytes(&connection->input));
    buffer_consume(&connection->input, &gateway->shard->heap, taken);
}

static bool is_heard(const struct connection *connection) {
    return connection->state == CONNECTION_OPEN || connection->is_moving;
}

static void keep(struct gateway *gateway, struct connection *connection, tyd_bytes bytes) {
    if (is_heard(connection) && !buffer_append(&connection->input, &gateway->shard->heap, bytes))
        connection_abort(gateway, connection, TYD_PARTED_LOST);
}

static void take_handshake(struct gateway *gateway, struct connection *connection,
                           tyd_bytes bytes) {
    keep(gateway, connection, bytes);
    if (connection->state == CONNECTION_OPEN) handshake_continue(gateway, connection);
    if (connection->transport != TRANSPORT_WEBSOCKET) return;
    buffer wrapped = connection->input;
    connection->input = (buffer){0};
    websocket_unwrap(gateway, connection, buffer_bytes(&wrapped));
    buffer_clear(&wrapped, &gateway->shard->heap);
}

static void take_bytes(struct gateway *gateway, struct connection *connection, tyd_bytes bytes) {
    /* Usually nothing is left over, and frames go straight from the reactor's buffer. */
    if (LIKELY(connection->transport == TRANSPORT_TCP && buffer_size(&connection->input) == 0)) {
        size_t taken = take_frames(gateway, connection, bytes);
        keep(gateway, connection,
             tyd_bytes_of((const char *)bytes.data + taken, bytes.size - taken));
        return;
    }
    if (connection->transport == TRANSPORT_TCP) {
        keep(gateway, connection, bytes);
    } else if (connection->transport == TRANSPORT_WEBSOCKET) {
        websocket_unwrap(gateway, connection, bytes);
    } else {
        take_handshake(gateway, connection, bytes);
    }
    take_buffered(gateway, connection);
}

void input_receive(struct gateway *gateway, struct connection *connection, tyd_bytes bytes) {
    counter_add(&gateway->shard->metrics.bytes_received, bytes.size);
    if (bytes.size == 0) connection->has_finished = true;
    if (connection->state == CONNECTION_OPEN ||
        (bytes.size == 0 && connection->state == CONNECTION_LINGERING))
        connection_mark_dirty(gateway, connection);
    if (bytes.size == 0) return;
    if (is_heard(connection) && !gateway->ignores_input) take_bytes(gateway, connection, bytes);
    if (connection->meter.allowance) pay_for_read(gateway, connection, bytes.size);
}

void input_resume(struct gateway *gateway, struct connection *connection) {
    connection->has_just_routed = false;
    connection->is_throttled = connection->is_throttled && is_too_fast(gateway, connection);
    if (gateway->ignores_input) {
        buffer_clear(&connection->input, &gateway->shard->heap);
        connection->has_frame_waiting = connection->is_throttled = false;
    } else if (buffer_size(&connection->input) > 0) {
        take_buffered(gateway, connection);
    }
}

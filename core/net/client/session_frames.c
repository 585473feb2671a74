/* Answers a session's own frames. */
#include "net/client/session_frames.h"

#include <openssl/crypto.h>
#include <sys/random.h>
#include <tickyard/body.h>

#include "net/client/client.h"
#include "net/client/session.h"
#include "net/transport/connection_transfer.h"
#include "net/transport/handshake.h"

enum { REPLY_SIZE_MAX = 64 };

/* One frame from the client, and the answer to it. */
typedef struct {
    struct gateway *gateway;
    struct connection *connection;
    frame_header header;
    tyd_reader body;
    tyd_writer reply;
    struct session *to_replay; /* after the reply */
} exchange;

static void write_milliseconds(tyd_writer *writer, tyd_duration duration) {
    tyd_write_u32(writer, (uint32_t)MIN(duration / TYD_MS(1), UINT32_MAX));
}

/* It is the clock of tyd_wall_now. */
static void write_clock(exchange *self, const struct session *session) {
    struct reactor *reactor = self->gateway->shard->reactor;
    if (session->version >= VERSION_WITH_CLOCK)
        tyd_write_i64(&self->reply, reactor->ops->wall_now(reactor));
}

/* A later version's hello may be longer, and is answered with the version that both know. */
static tyd_status greet(exchange *self) {
    uint16_t version = tyd_read_u16(&self->body);
    if (self->body.status != TYD_OK) return self->body.status;
    if (client_of(self->connection) || !self->header.request) return TYD_INVALID;
    if (version < FIRST_VERSION) return TYD_UNSUPPORTED;
    struct session *made = calloc(1, sizeof *made);
    if (!made) return TYD_NO_MEMORY;
    if (getrandom(made->secret, SECRET_SIZE, GRND_NONBLOCK) != SECRET_SIZE) {
        free(made);
        return TYD_FAILED;
    }
    made->version = MIN(version, LAST_VERSION);
    atomic_fetch_add(&self->gateway->admission->sessions, 1);
    if (!client_create(self->gateway, self->connection, made)) return TYD_NO_MEMORY;

    const tyd_limits *limits = shard_limits(self->gateway->shard);
    tyd_write_u16(&self->reply, made->version);
    write_milliseconds(&self->reply, limits->resume_timeout);
    write_milliseconds(&self->reply, limits->idle_timeout);
    tyd_write_u64(&self->reply, client_id(self->gateway, made->client));
    tyd_write_bytes(&self->reply, TYD_BODY(made->secret));
    write_clock(self, made);
    return TYD_OK;
}

static tyd_status resume(exchange *self) {
    struct gateway *gateway = self->gateway;
    uint64_t id = tyd_read_u64(&self->body);
    tyd_bytes secret = tyd_read_bytes(&self->body, SECRET_SIZE);
    uint32_t attempt = tyd_read_u32(&self->body);
    uint64_t received = tyd_read_u64(&self->body);
    if (tyd_reader_finish(&self->body) != TYD_OK) return TYD_BAD_SIZE;
    if (client_of(self->connection) || !self->header.request) return TYD_INVALID;
    if (!id_is_here(gateway->shard, id) && id_is_near(gateway->shard->shared, id)) {
        transfer_begin(&gateway->transport, self->connection, id_core(id));
        return TYD_OK;
    }

    struct client *client = client_find(gateway, id);
    struct session *found = client ? client->session : NULL;
    if (!found || CRYPTO_memcmp(found->secret, secret.data, SECRET_SIZE) != 0) return TYD_NOT_FOUND;
    if (found->has_just_moved && received <= INT64_MAX) session_number_from(found, received);
    if (received > found->sent) return TYD_INVALID;
    if (attempt <= found->attempt || received < found->acknowledged) return TYD_CONFLICT;
    if (received < found->first_kept) {
        counter_add(&gateway->shard->metrics.limit_resume_bytes, 1);
        client_end(gateway, client, client->parting ? client->parting : TYD_PARTED_LOST, TYD_OK);
        return TYD_LIMIT;
    }
    if (!slot_can_succeed(gateway->admission, &self->connection->slot, &client->slot)) {
        handshake_turn_away(&gateway->transport, self->connection);
        return TYD_FULL;
    }
    found->attempt = attempt;
    session_acknowledge(gateway, found, received);
    client_reconnect(gateway, client, self->connection);
    tyd_write_u64(&self->reply, client->frames_taken);
    write_clock(self, found);
    self->to_replay = found;
    return TYD_OK;
}

static tyd_status acknowledge(exchange *self) {
    const struct client *client = client_of(self->connection);
    uint64_t received = tyd_read_u64(&self->body);
    if (tyd_reader_finish(&self->body) != TYD_OK) return TYD_BAD_SIZE;
    if (!client || !client->session || received > client->session->sent) return TYD_INVALID;
    session_acknowledge(self->gateway, client->session, received);
    tyd_write_u64(&self->reply, client->frames_taken);
    write_clock(self, client->session);
    return TYD_OK;
}

static tyd_status carry_out(exchange *self) {
    if (self->header.status != TYD_OK) return TYD_INVALID;
    switch (self->header.opcode) {
    case OPCODE_HELLO: return greet(self);
    case OPCODE_RESUME: return resume(self);
    case OPCODE_ACKNOWLEDGE: return acknowledge(self);
    default:
        connection_disconnect(&self->gateway->transport, self->connection, TYD_PARTED_BY_CHOICE);
        return TYD_OK;
    }
}

static void replay(struct gateway *gateway, struct connection *connection,
                   const struct session *self) {
    tyd_bytes kept = buffer_bytes(&self->kept);
    for (size_t offset = 0; offset < kept.size;) {
        const char *frame = (const char *)kept.data + offset;
        frame_header header = frame_header_read(frame);
        connection_queue(&gateway->transport, connection, header, frame + FRAME_HEADER_SIZE);
        offset += FRAME_HEADER_SIZE + (size_t)header.body_size;
    }
}

bool session_take_frame(struct gateway *gateway, struct connection *connection, frame_header header,
                        const char *body) {
    /* A goodbye would overtake the answers to earlier frames of the same read. */
    if (header.opcode == OPCODE_GOODBYE && connection->has_just_routed) return false;
    uint8_t reply[REPLY_SIZE_MAX];
    exchange self = {gateway, connection, header,
                     tyd_reader_of(tyd_bytes_of(body, header.body_size)),
                     .reply = tyd_writer_of(reply, sizeof reply)};
    tyd_status status = carry_out(&self);
    if (connection->is_moving) return false;
    counter_add(&gateway->shard->metrics.frames_refused, status != TYD_OK);
    header.body_size = (uint32_t)self.reply.size;
    header.status = status_on_wire(status);
    if (header.request) connection_queue(&gateway->transport, connection, header, reply);
    if (self.to_replay) replay(gateway, connection, self.to_replay);
    if (connection->slot.is_spare)
        connection_leave(&gateway->transport, connection, TYD_PARTED_KICKED);
    return true;
}

/* Says hello, counts frames, and follows a move. */
#include "bots/session.h"

#include <string.h>
#include <tickyard/client.h>

#include "common/check.h"
#include "common/error.h"

enum { VERSION_WITH_MOVES = 3, REQUEST = 1, ADDRESS_ROOM = 264 };

static void send_written(bot_session *self, uint16_t opcode, uint32_t request, tyd_writer *body) {
    connection_send(self->connection, opcode, request, tyd_written(body));
}

void bot_session_introduce(bot_session *self, bot_connection *connection) {
    uint8_t room[SESSION_TOKEN_SIZE + sizeof(uint32_t) + sizeof(uint64_t)];
    tyd_writer body = tyd_writer_of(room, sizeof room);
    self->connection = connection;
    if (self->has_token) {
        tyd_write_bytes(&body, TYD_BODY(self->token));
        tyd_write_u32(&body, ++self->attempts);
        tyd_write_u64(&body, self->received);
    } else {
        tyd_write_u16(&body, VERSION_WITH_MOVES);
    }
    send_written(self, self->has_token ? OPCODE_RESUME : OPCODE_HELLO, REQUEST, &body);
}

static void send_last(bot_session *self) {
    self->last_number = ++self->sent;
    connection_send(self->connection, self->last_opcode, REQUEST,
                    tyd_bytes_of(self->last_body, self->last_size));
}

void bot_session_ask(bot_session *self, uint16_t opcode, tyd_bytes body) {
    CHECK(body.size <= sizeof self->last_body);
    memcpy(self->last_body, body.data, body.size);
    self->last_size = body.size;
    self->last_opcode = opcode;
    send_last(self);
}

void bot_session_send(bot_session *self, uint16_t opcode, tyd_bytes body) {
    self->sent++;
    connection_send(self->connection, opcode, 0, body);
}

void bot_session_acknowledge(bot_session *self) {
    if (!self->is_ready || self->acknowledged == self->received) return;
    uint8_t room[sizeof(uint64_t)];
    tyd_writer body = tyd_writer_of(room, sizeof room);
    tyd_write_u64(&body, self->acknowledged = self->received);
    send_written(self, OPCODE_ACKNOWLEDGE, 0, &body);
}

static bool read_token(bot_session *self, tyd_reader *body) {
    tyd_bytes token = tyd_read_bytes(body, sizeof self->token);
    self->has_token = body->status == TYD_OK;
    if (self->has_token) memcpy(self->token, token.data, token.size);
    return self->has_token;
}

static tyd_status take_welcome(bot_session *self, tyd_reader *body, tyd_error *error) {
    tyd_read_bytes(body, sizeof(uint16_t) + 2 * sizeof(uint32_t)); /* its version and timeouts */
    self->is_ready = read_token(self, body);
    return self->is_ready ? TYD_OK : FAIL(error, TYD_INVALID, "the hello's reply is too short");
}

static tyd_status take_resumed(bot_session *self, tyd_reader *body, tyd_error *error) {
    uint64_t taken = tyd_read_u64(body);
    if (body->status != TYD_OK || taken > self->sent)
        return FAIL(error, TYD_INVALID, "a resume's reply has a wrong count of frames");
    self->is_ready = true;
    self->sent = taken;
    if (taken < self->last_number) send_last(self);
    return TYD_OK;
}

static tyd_status take_goodbye(bot_session *self, tyd_reader *body, tyd_error *error) {
    tyd_parting parting = tyd_read_u16(body);
    tyd_read_u16(body);
    self->is_ready = false;
    if (parting != TYD_PARTED_MOVED)
        return FAIL(error, TYD_STOPPED, "the server said goodbye: %s", tyd_parting_name(parting));
    read_token(self, body);
    char address[ADDRESS_ROOM];
    tyd_read_text(body, address, sizeof address);
    if (body->status != TYD_OK) return FAIL(error, TYD_INVALID, "a move is malformed");
    endpoint next;
    TYD_TRY(endpoint_parse(address, &next, error));
    connection_close(self->connection);
    connection_connect_to(self->connection, self->connection->group, &next);
    return TYD_OK;
}

static tyd_status take_own(bot_session *self, frame_header header, tyd_reader *body,
                           tyd_error *error) {
    if (header.opcode == OPCODE_GOODBYE) return take_goodbye(self, body, error);
    if (self->is_ready || header.opcode != (self->has_token ? OPCODE_RESUME : OPCODE_HELLO))
        return FAIL(error, TYD_INVALID, "opcode %u answers nothing that was asked", header.opcode);
    if (header.status != TYD_OK)
        return FAIL(error, TYD_REFUSED, "its %s was refused with status %u (%s)",
                    self->has_token ? "resume" : "hello", header.status,
                    tyd_status_name(header.status));
    return (self->has_token ? take_resumed : take_welcome)(self, body, error);
}

session_news bot_session_take(bot_session *self, frame_header header, tyd_bytes body,
                              tyd_error *error) {
    if (!opcode_is_for_session(header.opcode)) {
        self->received++;
        return SESSION_FRAME;
    }
    tyd_reader reader = tyd_reader_of(body);
    if (take_own(self, header, &reader, error) != TYD_OK) return SESSION_ENDED;
    return header.opcode == OPCODE_HELLO ? SESSION_BEGUN : SESSION_QUIET;
}

void bot_session_end(bot_session *self) {
    bool was_ready = self->is_ready;
    bot_connection *connection = self->connection;
    *self = (bot_session){0}; /* first, since a send that fails comes back here */
    if (was_ready) connection_send(connection, OPCODE_GOODBYE, 0, (tyd_bytes){0});
}

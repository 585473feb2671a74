/* Reads with wslay's frame API, which allocates nothing for what a peer declares. Its context is
 * 4 KiB, so a core's connections take turns with one, and keep it only while a frame is cut. */
#include "net/transport/websocket.h"

#include <tickyard/body.h>
#include <wslay/wslay.h>

#include "common/utf8.h"

enum { CONTROL_SIZE_MAX = 125, SIZE_IN_16_BITS = 126, SIZE_IN_64_BITS = 127 };
enum { MASK_SIZE = 4, HEAD_SIZE_MAX = 14, FINAL = 0x80, MASKED = 0x80, NO_FAULT = 0 };
enum { CLOSE_CODE_LAST_STANDARD = 1014, CLOSE_CODE_FIRST_PRIVATE = 3000, CLOSE_CODE_LAST = 4999 };

struct websocket_reader {
    wslay_frame_context_ptr context;
    tyd_reader source;
    uint64_t held;  /* given to wslay, and not part of a finished frame */
    uint64_t taken; /* of this frame's payload */
    char control[CONTROL_SIZE_MAX + 1];
    uint8_t head[HEAD_SIZE_MAX]; /* what is held, while none of the payload has come */
};

static ssize_t feed(uint8_t *into, size_t room, int flags, void *user) {
    struct websocket_reader *self = user;
    tyd_bytes part = tyd_read_bytes(&self->source, MIN(room, self->source.left));
    if (part.size == 0) return -1;
    memcpy(into, part.data, part.size);
    self->held += part.size;
    return (ssize_t)part.size;
}

static struct websocket_reader *borrow_reader(struct transport *transport) {
    struct websocket_reader *self = transport->spare_reader;
    transport->spare_reader = NULL;
    if (self || !(self = calloc(1, sizeof *self))) return self;
    if (wslay_frame_context_init(&self->context,
                                 &(struct wslay_frame_callbacks){.recv_callback = feed}, self) == 0)
        return self;
    free(self);
    return NULL;
}

void websocket_reader_free(struct websocket_reader *reader) {
    if (reader) wslay_frame_context_free(reader->context);
    free(reader);
}

static size_t head_size(uint64_t payload) {
    return payload <= CONTROL_SIZE_MAX ? 2 : payload <= UINT16_MAX ? 4 : 10;
}

static char *extend(struct transport *transport, struct connection *connection, uint8_t opcode,
                    size_t size) {
    size_t head = head_size(size);
    char *room = connection_extend(transport, connection, head + size);
    if (!room) return NULL;
    tyd_writer writer = tyd_writer_of(room, head);
    tyd_write_u8(&writer, FINAL | opcode);
    if (head > 2) tyd_write_u8(&writer, size <= UINT16_MAX ? SIZE_IN_16_BITS : SIZE_IN_64_BITS);
    tyd_write_unsigned(&writer, size, head - writer.size);
    return room + head;
}

NOINLINE char *websocket_extend(struct transport *transport, struct connection *connection,
                                size_t size) {
    return extend(transport, connection, WSLAY_BINARY_FRAME, size);
}

void websocket_close(struct transport *transport, struct connection *connection,
                     tyd_parting parting) {
    uint16_t code = parting == TYD_PARTED_BY_CHOICE   ? WSLAY_CODE_NORMAL_CLOSURE
                    : parting >= TYD_PARTED_SHUTDOWN  ? WSLAY_CODE_GOING_AWAY
                    : parting == TYD_PARTED_BAD_INPUT ? WSLAY_CODE_MESSAGE_TOO_BIG
                                                      : WSLAY_CODE_POLICY_VIOLATION;
    const char *reason = tyd_parting_name(parting);
    size_t size = sizeof code + strlen(reason);
    tyd_writer writer =
        tyd_writer_of(extend(transport, connection, WSLAY_CONNECTION_CLOSE, size), size);
    tyd_write_u16(&writer,
                  connection->websocket.close_code ? connection->websocket.close_code : code);
    tyd_write_bytes(&writer, tyd_bytes_of(reason, strlen(reason)));
}

/* Each of these returns NO_FAULT, or the code to close with. */

static uint16_t begin_frame(const struct transport *transport, struct websocket *self,
                            const struct wslay_frame_iocb *frame) {
    uint64_t size_max = FRAME_HEADER_SIZE + (uint64_t)shard_limits(transport->shard)->frame_bytes;
    if (frame->rsv || !frame->mask) return WSLAY_CODE_PROTOCOL_ERROR;
    if (frame->opcode >= WSLAY_CONNECTION_CLOSE && frame->opcode <= WSLAY_PONG)
        return frame->fin && frame->payload_length <= CONTROL_SIZE_MAX ? NO_FAULT
                                                                       : WSLAY_CODE_PROTOCOL_ERROR;
    if (frame->opcode == WSLAY_TEXT_FRAME) return WSLAY_CODE_UNSUPPORTED_DATA;
    if (frame->opcode != (self->is_fragmented ? WSLAY_CONTINUATION_FRAME : WSLAY_BINARY_FRAME))
        return WSLAY_CODE_PROTOCOL_ERROR;
    if (!self->is_fragmented) self->message_size = 0;
    if (frame->payload_length > size_max - self->message_size) return WSLAY_CODE_MESSAGE_TOO_BIG;
    self->message_size += (uint32_t)frame->payload_length;
    self->is_fragmented = !frame->fin;
    return NO_FAULT;
}

static bool may_be_sent(uint16_t code) {
    bool is_reserved =
        code > WSLAY_CODE_UNSUPPORTED_DATA && code < WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA;
    return (code >= WSLAY_CODE_NORMAL_CLOSURE && code <= CLOSE_CODE_LAST_STANDARD &&
            !is_reserved) ||
           (code >= CLOSE_CODE_FIRST_PRIVATE && code <= CLOSE_CODE_LAST);
}

/* A zero follows the payload. */
static uint16_t take_close(struct websocket *self, tyd_bytes payload) {
    tyd_reader reader = tyd_reader_of(payload);
    uint16_t code = payload.size > 0 ? tyd_read_u16(&reader) : WSLAY_CODE_NORMAL_CLOSURE;
    if (!may_be_sent(code)) return WSLAY_CODE_PROTOCOL_ERROR;
    while (reader.left > 0) {
        size_t size = *reader.at ? utf8_decode((const char *)reader.at, &(uint32_t){0}) : 1;
        if (size == 0) return WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA;
        tyd_read_bytes(&reader, size);
    }
    self->has_heard_close = true;
    self->close_code = code;
    return NO_FAULT;
}

static uint16_t take_control(struct transport *transport, struct connection *connection,
                             uint8_t opcode, tyd_bytes payload) {
    if (opcode == WSLAY_CONNECTION_CLOSE) return take_close(&connection->websocket, payload);
    /* It keeps a connection alive, but buys no time for a message that is unfinished. */
    connection->made_progress |=
        !connection->websocket.is_fragmented && buffer_size(&connection->input) == 0;
    connection_charge(transport, connection);
    /* Reading pauses only as the step ends, and until then pongs could fill the output. */
    bool is_flood =
        connection->is_throttled &&
        buffer_size(&connection->output) > (size_t)shard_limits(transport->shard)->output_bytes / 2;
    char *pong = opcode == WSLAY_PING && !is_flood
                     ? extend(transport, connection, WSLAY_PONG, payload.size)
                     : NULL;
    if (pong) memcpy(pong, payload.data, payload.size);
    return NO_FAULT;
}

static uint16_t take_part(struct transport *transport, struct connection *connection,
                          const struct wslay_frame_iocb *frame) {
    struct websocket_reader *reader = connection->websocket.reader;
    uint16_t fault =
        reader->taken == 0 ? begin_frame(transport, &connection->websocket, frame) : NO_FAULT;
    if (fault) return fault;
    bool is_control = wslay_is_ctrl_frame(frame->opcode);
    if (is_control) {
        *(char *)mempcpy(reader->control + reader->taken, frame->data, frame->data_length) = '\0';
    } else if (!buffer_append(&connection->input, &transport->shard->heap,
                              tyd_bytes_of(frame->data, frame->data_length))) {
        return WSLAY_CODE_INTERNAL_SERVER_ERROR;
    }
    reader->taken += frame->data_length;
    if (reader->taken < frame->payload_length) return NO_FAULT;

    reader->taken = 0;
    reader->held -= head_size(frame->payload_length) + MASK_SIZE + frame->payload_length;
    if (frame->payload_length == 0 && !is_control) connection_charge(transport, connection);
    return is_control ? take_control(transport, connection, frame->opcode,
                                     tyd_bytes_of(reader->control, frame->payload_length))
                      : NO_FAULT;
}

/* wslay says nothing of a frame until its payload begins, but its head is enough to refuse it.
 * `bytes` are the last that wslay was given. */
static uint16_t check_bare_head(const struct transport *transport, struct websocket trial,
                                tyd_bytes bytes) {
    struct websocket_reader *reader = trial.reader;
    if (reader->held == 0 || reader->held > HEAD_SIZE_MAX || reader->taken > 0) return NO_FAULT;
    size_t fresh = MIN(bytes.size, reader->held);
    memcpy(reader->head + reader->held - fresh, (const char *)bytes.data + bytes.size - fresh,
           fresh);
    tyd_reader head = tyd_reader_of(tyd_bytes_of(reader->head, reader->held));
    uint8_t first = tyd_read_u8(&head), second = tyd_read_u8(&head), size = second & (MASKED - 1);
    struct wslay_frame_iocb frame = {
        .fin = first >= FINAL,
        .rsv = first >> 4 & 7,
        .opcode = first & 15,
        .payload_length = size == SIZE_IN_16_BITS   ? tyd_read_u16(&head)
                          : size == SIZE_IN_64_BITS ? tyd_read_u64(&head)
                                                    : size,
        .mask = second >= MASKED,
    };
    return head.status == TYD_OK ? begin_frame(transport, &trial, &frame) : NO_FAULT;
}

static uint16_t read_all(struct transport *transport, struct connection *connection,
                         tyd_bytes bytes) {
    struct websocket_reader *reader = connection->websocket.reader;
    reader->source = tyd_reader_of(bytes);
    while (!connection->websocket.has_heard_close) {
        struct wslay_frame_iocb frame;
        ssize_t result = wslay_frame_recv(reader->context, &frame);
        if (result == WSLAY_ERR_WANT_READ && reader->source.left == 0)
            return check_bare_head(transport, connection->websocket, bytes);
        if (result == WSLAY_ERR_WANT_READ) continue;
        uint16_t fault =
            result < 0 ? WSLAY_CODE_PROTOCOL_ERROR : take_part(transport, connection, &frame);
        if (fault) return fault;
    }
    return NO_FAULT;
}

void websocket_unwrap(struct transport *transport, struct connection *connection, tyd_bytes bytes) {
    struct websocket *self = &connection->websocket;
    if (self->close_code || bytes.size == 0) return;
    if (!self->reader) self->reader = borrow_reader(transport);
    uint16_t fault =
        self->reader ? read_all(transport, connection, bytes) : WSLAY_CODE_INTERNAL_SERVER_ERROR;
    if (fault) {
        counter_add(&transport->shard->metrics.limit_frame_bytes,
                    fault == WSLAY_CODE_MESSAGE_TOO_BIG);
        self->close_code = fault;
    } else if (self->reader->held == 0) {
        websocket_reader_free(transport->spare_reader);
        transport->spare_reader = self->reader;
        self->reader = NULL;
    }
}

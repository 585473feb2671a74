/* Follows the manual's page on the wire, and uses none of the server's code to read it. */
#include "replies.h"

enum { PING = 1, HELLO, RESUME, ACKNOWLEDGE, GOODBYE, HEADER_SIZE = 12 };

void write_frame(tyd_writer *writer, tyd_frame frame) {
    tyd_write_u32(writer, (uint32_t)frame.body.size);
    tyd_write_u16(writer, frame.opcode);
    tyd_write_u16(writer, frame.status);
    tyd_write_u32(writer, frame.request);
    tyd_write_bytes(writer, frame.body);
}

typedef enum { WHOLE, UNFINISHED, LAST } reading;

static reading read_frame(tyd_reader *reader, tyd_frame *frame) {
    if (reader->left < HEADER_SIZE) return UNFINISHED;
    uint32_t size = tyd_read_u32(reader);
    frame->opcode = tyd_read_u16(reader);
    frame->status = tyd_read_u16(reader);
    frame->request = tyd_read_u32(reader);
    if (size > FRAME_BYTES) return LAST;
    frame->body = tyd_read_bytes(reader, size);
    if (reader->status != TYD_OK) return UNFINISHED;
    return frame->opcode == GOODBYE && frame->status == TYD_OK ? LAST : WHOLE;
}

bool frames_end_connection(tyd_bytes sent) {
    tyd_reader reader = tyd_reader_of(sent);
    reading read = WHOLE;
    while (read == WHOLE) read = read_frame(&reader, &(tyd_frame){0});
    return read == LAST;
}

static bool is_for_session(uint16_t opcode) {
    return opcode >= HELLO && opcode <= GOODBYE;
}

static bool next_request(tyd_reader *reader, bool of_session, tyd_frame *frame) {
    while (read_frame(reader, frame) == WHOLE) {
        if (frame->request != 0 && is_for_session(frame->opcode) == of_session) return true;
    }
    return false;
}

static void check_reply(tyd_frame asked, tyd_frame reply) {
    CHECK(reply.opcode == asked.opcode && reply.request == asked.request);
    CHECK(reply.status == TYD_OK || reply.body.size == 0);
    if (asked.status != TYD_OK) {
        CHECK(reply.status == TYD_INVALID);
    } else if (asked.opcode == RESUME) {
        CHECK(reply.status != TYD_OK); /* no input knows a token */
    } else if (asked.opcode == OP_ECHO && asked.body.size > ECHO_SIZE_MAX) {
        CHECK(reply.status == TYD_BAD_SIZE);
    } else if (asked.opcode == OP_ECHO || asked.opcode == PING) {
        CHECK(reply.status == TYD_OK && bytes_equal(reply.body, asked.body));
    } else if (!is_for_session(asked.opcode)) {
        CHECK(reply.status == TYD_UNKNOWN_OPCODE);
    }
}

/* The session's replies may overtake the others, so each kind has an order of its own. */
void check_replies(tyd_bytes sent, tyd_bytes replies, bool may_be_short) {
    for (int of_session = 0; of_session <= 1; of_session++) {
        tyd_reader requests = tyd_reader_of(sent), answers = tyd_reader_of(replies);
        tyd_frame asked, reply;
        while (next_request(&answers, of_session, &reply)) {
            CHECK(next_request(&requests, of_session, &asked));
            check_reply(asked, reply);
        }
        CHECK(tyd_reader_finish(&answers) == TYD_OK);
        CHECK(may_be_short || !next_request(&requests, of_session, &asked));
    }
}

void sow_frames(void (*take)(tyd_bytes frames)) {
    static const char zeros[FRAME_BYTES + 1], token_of_core_1[36] = {0, 0, 0x40};
    const tyd_frame frames[] = {
        {HELLO, 0, 1, LITERAL("\0\1")},
        {RESUME, 0, 2, TYD_BODY(token_of_core_1)},
        {PING, 0, 3, LITERAL("ping")},
        {OP_ECHO, 0, 4, LITERAL("echo")},
        {OP_ECHO, 0, 0, TYD_NO_BODY},
        {ACKNOWLEDGE, 0, 5, {zeros, 8}},
        {OP_ECHO, TYD_FAILED, 6, TYD_NO_BODY},
        {OP_ECHO + 1, 0, 7, TYD_NO_BODY},
        {OP_ECHO, 0, 8, {zeros, ECHO_SIZE_MAX + 1}},
        {GOODBYE, 0, 0, TYD_NO_BODY},
        {PING, 0, 9, TYD_BODY(zeros)},
    };
    for (size_t first = 0; first < COUNT_OF(frames); first++) {
        char room[4 * FRAME_BYTES];
        tyd_writer writer = tyd_writer_of(room, sizeof room);
        for (size_t i = first; i < MIN(first + 6, COUNT_OF(frames)); i++)
            write_frame(&writer, frames[i]);
        take(tyd_written(&writer));
    }
}

/* WebSocket's messages, against a model of RFC 6455. The input is what follows the upgrade. */
#include "common/utf8.h"
#include "replies.h"

enum { INPUT_MAX = 2048, OUTPUT_MAX = 8 * INPUT_MAX, MESSAGE_MAX = 12 + FRAME_BYTES };
enum { CONTINUATION, TEXT, BINARY, CLOSE = 8, PING, PONG, FINAL = 0x80, MASKED = 0x80 };
enum { CONTROL_MAX = 125, IN_16_BITS, IN_64_BITS };

#define UPGRADE                                                                  \
    "GET / HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" \
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"

/* What one side's bytes come to. */
typedef struct {
    tyd_writer data;
    tyd_writer probes; /* each ping's or pong's size and payload */
    size_t message_size;
    bool is_fragmented;
    bool is_broken;
    uint16_t close_code; /* or 0 */
    char data_room[OUTPUT_MAX], probe_room[OUTPUT_MAX];
} side;

static void take_close(side *self, const char *payload, size_t size) {
    tyd_reader reader = tyd_reader_of(tyd_bytes_of(payload, size));
    uint16_t code = size > 0 ? tyd_read_u16(&reader) : 1000;
    self->is_broken = !(code >= 1000 && code <= 1003) && !(code >= 1007 && code <= 1014) &&
                      !(code >= 3000 && code <= 4999);
    for (size_t at = 2; at < size; at += strlen(payload + at) + 1)
        self->is_broken |= !utf8_is_valid(payload + at);
    self->close_code = self->is_broken ? 0 : code;
}

static bool may_begin(const side *self, uint8_t first, uint64_t size) {
    int kind = first & ~FINAL;
    if (kind >= CLOSE) return kind <= PONG && first & FINAL && size <= CONTROL_MAX;
    return kind == (self->is_fragmented ? CONTINUATION : BINARY) &&
           size <= MESSAGE_MAX - self->message_size;
}

/* False at the end. */
static bool take_frame(side *self, tyd_reader *reader, bool is_client) {
    uint8_t first = tyd_read_u8(reader), second = tyd_read_u8(reader), form = second % MASKED;
    uint64_t size = form == IN_16_BITS   ? tyd_read_u16(reader)
                    : form == IN_64_BITS ? tyd_read_u64(reader)
                                         : form;
    if (reader->status != TYD_OK) {
        self->is_broken = form > CONTROL_MAX && first & CLOSE; /* whatever size is to come */
        return false;
    }
    bool is_shortest = form <= CONTROL_MAX || size > (form == IN_16_BITS ? CONTROL_MAX : 0xffff);
    self->is_broken =
        !is_shortest || (second >= MASKED) != is_client || !may_begin(self, first, size);
    const uint8_t *mask = is_client ? tyd_read_bytes(reader, 4).data : "\0\0\0";
    if (self->is_broken || reader->status != TYD_OK) return false;

    char payload[MESSAGE_MAX + 1] = "";
    size_t here = MIN(size, reader->left);
    for (size_t i = 0; i < here; i++) payload[i] = (char)(tyd_read_u8(reader) ^ mask[i % 4]);
    int kind = first & ~FINAL;
    if (kind < CLOSE) {
        tyd_write_bytes(&self->data, tyd_bytes_of(payload, here));
        self->is_fragmented = !(first & FINAL);
        self->message_size = self->is_fragmented ? self->message_size + size : 0;
    } else if (here == size && kind == CLOSE) {
        take_close(self, payload, size);
    } else if (here == size && kind == (is_client ? PING : PONG)) {
        tyd_write_u8(&self->probes, (uint8_t)size);
        tyd_write_bytes(&self->probes, tyd_bytes_of(payload, size));
    }
    return here == size && kind != CLOSE;
}

static void unwrap(side *self, tyd_bytes bytes, bool is_client) {
    *self = (side){.data = tyd_writer_of(self->data_room, OUTPUT_MAX),
                   .probes = tyd_writer_of(self->probe_room, OUTPUT_MAX)};
    tyd_reader reader = tyd_reader_of(bytes);
    while (reader.left > 0 && take_frame(self, &reader, is_client)) continue;
    CHECK(is_client || (!self->is_broken && tyd_reader_finish(&reader) == TYD_OK));
}

static void check_ending(const side *client, const side *server, bool is_closed) {
    uint16_t code = server->close_code;
    CHECK(is_closed == (code != 0));
    if (frames_end_connection(tyd_written(&client->data))) {
        CHECK(is_closed);
    } else if (client->is_broken) {
        CHECK(code == 1002 || code == 1003 || code == 1007 || code == 1009);
    } else {
        CHECK(code == client->close_code);
    }
}

static void run(tyd_bytes input) {
    static side client, server;
    uint64_t seed = seed_of(input);
    tyd_sim *sim = yard_start(yard_create(seed, 2, NULL, NULL));
    conversation talk = yard_talk(sim, seed, LITERAL(UPGRADE), input);
    const char *start = talk.heard.data, *gap = memmem(start, talk.heard.size, "\r\n\r\n", 4);
    CHECK(gap && memcmp(start, "HTTP/1.1 101", strlen("HTTP/1.1 101")) == 0);
    unwrap(&client, input, true);
    unwrap(&server, tyd_bytes_of(gap + 4, talk.heard.size - (size_t)(gap + 4 - start)), false);

    check_ending(&client, &server, talk.is_closed);
    check_replies(tyd_written(&client.data), tyd_written(&server.data), talk.is_closed);
    CHECK(server.probes.size <= client.probes.size);
    CHECK(talk.is_closed || server.probes.size == client.probes.size);
    CHECK(memcmp(server.probe_room, client.probe_room, server.probes.size) == 0);

    tyd_sim_advance(sim, TYD_MINUTES(2));
    CHECK(yard_metric(sim, "clients") == 0 && yard_metric(sim, "actors") == 1);
    tyd_sim_destroy(sim);
}

/* The mask is zero, so that what is mutated inside is still a frame. */
static void wrap(tyd_writer *writer, uint8_t first, tyd_bytes payload) {
    tyd_write_u8(writer, first);
    tyd_write_u8(writer, (uint8_t)(MASKED | MIN(payload.size, IN_16_BITS)));
    if (payload.size > CONTROL_MAX) tyd_write_u16(writer, (uint16_t)payload.size);
    tyd_write_u32(writer, 0);
    tyd_write_bytes(writer, payload);
}

static void sow_wrapped(tyd_bytes frames) {
    char room[INPUT_MAX];
    tyd_writer writer = tyd_writer_of(room, sizeof room);
    tyd_reader rest = tyd_reader_of(frames);
    wrap(&writer, BINARY, tyd_read_bytes(&rest, 7));
    wrap(&writer, FINAL | PING, LITERAL("there?"));
    wrap(&writer, FINAL | CONTINUATION, tyd_read_bytes(&rest, 9));
    wrap(&writer, FINAL | BINARY, tyd_read_bytes(&rest, rest.left));
    add_seed(tyd_written(&writer));
    wrap(&writer, FINAL | CLOSE, LITERAL("\x03\xe8 adi\xc3\xb3s"));
    add_seed(tyd_written(&writer));
}

static void sow(void) {
    sow_frames(sow_wrapped);
}

const fuzz_target websocket_target = {"websocket", INPUT_MAX, .sow = sow, .run = run};

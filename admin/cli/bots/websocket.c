/* Words the upgrade, and wraps and unwraps messages. */
#include "bots/websocket.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <tickyard/body.h>

#include "common/check.h"
#include "common/error.h"

/* RFC 6455's own pair. A fresh key guards against caches, which a bot does not go through. */
#define KEY "dGhlIHNhbXBsZSBub25jZQ=="
#define ACCEPT "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
#define UPGRADED "HTTP/1.1 101 "

enum { ANSWER_MAX = 4096, QUOTE_MAX = 60 };
enum { FINAL = 0x80, MASKED = 0x80, SIZE_IN_16_BITS = 126, SIZE_IN_64_BITS = 127, MASK_SIZE = 4 };

size_t websocket_write_request(char text[WEBSOCKET_REQUEST_SIZE], const endpoint *server) {
    char host[ENDPOINT_TEXT_SIZE];
    endpoint_format(server, host);
    return (size_t)snprintf(text, WEBSOCKET_REQUEST_SIZE,
                            "GET / HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\n"
                            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                            "Sec-WebSocket-Key: " KEY "\r\n\r\n",
                            host);
}

/* How much of a peer's text is fit to show. */
static int quotable_size(const unsigned char *text, size_t size) {
    size_t fit = 0;
    while (fit < MIN(size, QUOTE_MAX) && isprint(text[fit])) fit++;
    return (int)fit;
}

tyd_status websocket_read_answer(tyd_bytes bytes, size_t *size, tyd_error *error) {
    const char *text = bytes.data, *end = memmem(text, MIN(bytes.size, ANSWER_MAX), "\r\n\r\n", 4);
    *size = end ? (size_t)(end + 4 - text) : 0;
    if (!end && bytes.size < ANSWER_MAX) return TYD_OK;
    if (*size > strlen(UPGRADED) && memcmp(text, UPGRADED, strlen(UPGRADED)) == 0 &&
        memmem(text, *size, ACCEPT, strlen(ACCEPT)))
        return TYD_OK;
    return FAIL(error, TYD_FAILED, "the upgrade was not accepted: \"%.*s\"; is that a game port?",
                quotable_size(bytes.data, bytes.size), text);
}

static size_t long_size_width(size_t payload_size) {
    return payload_size < SIZE_IN_16_BITS ? 0 : payload_size <= UINT16_MAX ? 2 : 8;
}

size_t websocket_wrapping_size(size_t payload_size) {
    return 2 + long_size_width(payload_size) + MASK_SIZE;
}

void websocket_wrap(char *message, websocket_kind kind, size_t payload_size, uint32_t mask) {
    size_t width = long_size_width(payload_size);
    size_t short_size = width == 0 ? payload_size : width == 2 ? SIZE_IN_16_BITS : SIZE_IN_64_BITS;
    tyd_writer writer = tyd_writer_of(message, websocket_wrapping_size(payload_size));
    tyd_write_u8(&writer, (uint8_t)(FINAL | kind));
    tyd_write_u8(&writer, (uint8_t)(MASKED | short_size));
    if (width > 0) tyd_write_unsigned(&writer, payload_size, width);
    tyd_write_u32(&writer, mask);
    uint8_t *payload = (uint8_t *)message + writer.size;
    const uint8_t *key = payload - MASK_SIZE;
    for (size_t i = 0; i < payload_size; i++) payload[i] ^= key[i % MASK_SIZE];
}

static tyd_status describe_close(tyd_bytes payload, tyd_error *error) {
    tyd_reader reader = tyd_reader_of(payload);
    unsigned code = tyd_read_u16(&reader);
    return FAIL(error, TYD_FAILED, "the server closed a WebSocket with code %u (%.*s)", code,
                quotable_size(reader.at, reader.left), (const char *)reader.at);
}

tyd_status websocket_unwrap(tyd_bytes bytes, size_t payload_max, websocket_message *message,
                            tyd_error *error) {
    *message = (websocket_message){0};
    tyd_reader reader = tyd_reader_of(bytes);
    unsigned first = tyd_read_u8(&reader), second = tyd_read_u8(&reader), kind = first ^ FINAL;
    uint64_t size = second == SIZE_IN_16_BITS   ? tyd_read_u16(&reader)
                    : second == SIZE_IN_64_BITS ? tyd_read_u64(&reader)
                                                : second;
    if (reader.status != TYD_OK) return TYD_OK;
    bool is_known = kind == WEBSOCKET_BINARY || (kind >= WEBSOCKET_CLOSE && kind <= WEBSOCKET_PONG);
    if (!is_known || second & MASKED || size > payload_max) {
        return FAIL(error, TYD_FAILED,
                    "a WebSocket message starts with %02x %02x and claims %" PRIu64
                    " bytes; is that a game port?",
                    first, second, size);
    }
    if (size > reader.left) return TYD_OK;
    tyd_bytes payload = {reader.at, size};
    *message = (websocket_message){bytes.size - reader.left + size, (websocket_kind)kind, payload};
    return kind == WEBSOCKET_CLOSE ? describe_close(payload, error) : TYD_OK;
}

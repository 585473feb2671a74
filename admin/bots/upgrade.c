/* Words the request, and checks the answer. */
#include "bots/upgrade.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/check.h"
#include "common/error.h"

/* RFC 6455's own pair. A fresh key guards against caches, which a bot does not go through. */
#define KEY "dGhlIHNhbXBsZSBub25jZQ=="
#define ACCEPT "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
#define UPGRADED "HTTP/1.1 101 "

enum { ANSWER_MAX = 4096, QUOTE_MAX = 60 };

size_t websocket_write_request(char text[WEBSOCKET_REQUEST_SIZE], const endpoint *server) {
    char host[ENDPOINT_TEXT_SIZE];
    endpoint_format(server, host);
    return (size_t)snprintf(text, WEBSOCKET_REQUEST_SIZE,
                            "GET / HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\n"
                            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                            "Sec-WebSocket-Key: " KEY "\r\n\r\n",
                            host);
}

int quotable_size(const unsigned char *text, size_t size) {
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

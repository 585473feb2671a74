/* Speaks as much HTTP as the console does: one request, and a response that ends at the close. */
#include "ctl/fetch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/address.h"
#include "common/error.h"
#include "must.h"

/* A console waits up to 15 s for its cores. */
enum { PATIENCE_SECONDS = 20, FIRST_ROOM = 64 << 10, RESPONSE_MAX = 64 << 20 };

static tyd_status explain(int patience_seconds, tyd_error *error) {
    if (errno == EAGAIN || errno == EINPROGRESS)
        return FAIL(error, TYD_FAILED, "no answer in %d s", patience_seconds);
    return FAIL(error, TYD_FAILED, "%s", strerror(errno));
}

static tyd_status read_all(int fd, int patience_seconds, char **text, tyd_error *error) {
    size_t size = 0, room = 0;
    for (ssize_t got = 1; got > 0; size += (size_t)got) {
        if (size == RESPONSE_MAX) return FAIL(error, TYD_FAILED, "its response is over 64 MiB");
        if (size == room) {
            room = room ? 2 * room : FIRST_ROOM;
            *text = must_resize(*text, room + 1);
        }
        got = read(fd, *text + size, room - size);
        if (got < 0) return explain(patience_seconds, error);
    }
    (*text)[size] = '\0';
    return TYD_OK;
}

static tyd_status parse(http_response *response, tyd_error *error) {
    const char *gap = strstr(response->text, "\r\n\r\n");
    if (!gap || strncmp(response->text, "HTTP/1.", strlen("HTTP/1.")) != 0)
        return FAIL(error, TYD_FAILED, "it does not speak HTTP; is that the game's port?");
    response->status = (int)strtol(response->text + strlen("HTTP/1.1"), NULL, 10);
    response->body = gap + strlen("\r\n\r\n");
    return TYD_OK;
}

tyd_status fetch(const struct sockaddr_in *console, const char *method, const char *target,
                 const char *token, int patience_seconds, http_response *response,
                 tyd_error *error) {
    *response = (http_response){0};
    if (!patience_seconds) patience_seconds = PATIENCE_SECONDS;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return explain(patience_seconds, error);
    struct timeval patience = {.tv_sec = patience_seconds};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

    char host[ADDRESS_TEXT_SIZE];
    address_format(console, host);
    bool is_sent =
        connect(fd, (const struct sockaddr *)console, sizeof *console) == 0 &&
        dprintf(fd, "%s %s HTTP/1.0\r\nHost: %s\r\n%s%s%s\r\n", method, target, host,
                token[0] ? "Authorization: Bearer " : "", token, token[0] ? "\r\n" : "") > 0;
    tyd_status status = is_sent ? read_all(fd, patience_seconds, &response->text, error)
                                : explain(patience_seconds, error);
    close(fd);
    return status == TYD_OK ? parse(response, error) : status;
}

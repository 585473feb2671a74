/* Parses origins. */
#include "base/origin.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/endpoint.h"
#include "common/error.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

/* Moves the leading characters that are `allowed` into `part`. False if none or too many are. */
static bool take(const char **text, const char *allowed, char *part, size_t room) {
    size_t size = strspn(*text, allowed);
    snprintf(part, room, "%.*s", (int)size, *text);
    *text += size;
    return size > 0 && size < room;
}

static bool skip(const char **text, const char *mark) {
    bool is_there = strncmp(*text, mark, strlen(mark)) == 0;
    if (is_there) *text += strlen(mark);
    return is_there;
}

static bool take_host(const char **text, origin *self) {
    struct in6_addr address;
    if (skip(text, "["))
        return take(text, DIGITS "abcdef:.", self->host, sizeof self->host) && skip(text, "]") &&
               inet_pton(AF_INET6, self->host, &address) == 1 &&
               inet_ntop(AF_INET6, &address, self->host, sizeof self->host);
    /* A browser would rewrite "127.1". */
    return take(text, LETTERS DIGITS "-_.", self->host, sizeof self->host) &&
           (self->host[strspn(self->host, DIGITS ".")] ||
            inet_pton(AF_INET, self->host, &address) == 1);
}

static bool take_port(const char **text, origin *self) {
    char digits[sizeof "65535"];
    in_port_t port = 0;
    if (strcmp(self->scheme, "http") == 0) port = htons(HTTP_PORT);
    if (strcmp(self->scheme, "https") == 0) port = htons(HTTPS_PORT);
    if (skip(text, ":") &&
        !(take(text, DIGITS, digits, sizeof digits) && port_parse(digits, &port)))
        return false;
    self->port = ntohs(port);
    return true;
}

static tyd_status refuse(const char *text, const char *rule, tyd_error *error) {
    return FAIL(error, TYD_INVALID, "the origin \"%.200s\" must be %s", text, rule);
}

tyd_status origin_parse(const char *text, origin *parsed, tyd_error *error) {
    char lower[2 * sizeof *parsed] = "";
    for (size_t i = 0; text[i] && i < sizeof lower - 1; i++) {
        if (text[i] & 0x80)
            return refuse(text, "in ASCII, as browsers send it: write the host's xn-- form", error);
        lower[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    }
    const char *rest = lower;
    if (!take(&rest, LETTERS DIGITS "+-.", parsed->scheme, sizeof parsed->scheme) ||
        !skip(&rest, "://") || !take_host(&rest, parsed) || !take_port(&rest, parsed) ||
        (rest[0] && strcmp(rest, "/") != 0))
        return refuse(text, "a scheme and one host, with no path, such as https://game.example",
                      error);
    if (strcmp(parsed->scheme, "ws") == 0 || strcmp(parsed->scheme, "wss") == 0)
        return refuse(text, "the page's, which begins with http:// or https://", error);
    return TYD_OK;
}

bool origin_equals(const origin *one, const origin *other) {
    return one->port == other->port && strcmp(one->scheme, other->scheme) == 0 &&
           strcmp(one->host, other->host) == 0;
}

bool origin_is_loopback(const origin *self) {
    return host_is_loopback(self->host) || strcmp(self->host, "::1") == 0 ||
           strcmp(self->host, "localhost") == 0 || fnmatch("*.localhost", self->host, 0) == 0;
}

/* Takes NATS URLs apart. libnats would accept nearly anything, and quote it in its errors. */
#include "nats/servers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { DEFAULT_PORT = 4222 };

static bool decode(const char *from, const char *end, char to[NATS_SECRET_MAX + 1]) {
    size_t size = 0;
    while (from < end) {
        char next = *from++;
        if (next == '%') {
            if (end - from < 2 || !isxdigit((uint8_t)from[0]) || !isxdigit((uint8_t)from[1]))
                return false;
            next = (char)strtol((char[]){from[0], from[1], '\0'}, NULL, 16);
            from += 2;
        }
        if ((uint8_t)next < ' ' || size == NATS_SECRET_MAX) return false;
        to[size++] = next;
    }
    to[size] = '\0';
    return true;
}

static bool read_credentials(const char *text, const char *end, nats_server *server) {
    const char *colon = memchr(text, ':', (size_t)(end - text));
    if (!colon) return decode(text, end, server->secret);
    return decode(text, colon, server->user) && decode(colon + 1, end, server->secret);
}

static bool read_address(const char *text, const char *end, nats_server *server) {
    bool is_ipv6 = *text == '[';
    const char *host = text + is_ipv6;
    size_t size = strspn(host, is_ipv6 ? DIGITS "abcdefABCDEF:." : DIGITS LETTERS ".-_");
    const char *rest = host + size;
    if (size == 0 || size > NATS_HOST_MAX || (is_ipv6 && *rest++ != ']')) return false;
    int shown = (int)(rest - text);

    unsigned long port = DEFAULT_PORT;
    if (*rest == ':') {
        size_t digits = strspn(++rest, DIGITS);
        port = digits ? strtoul(rest, NULL, 10) : 0;
        rest += digits;
    }
    if (*rest == '/') rest++;
    if (rest != end || port == 0 || port > UINT16_MAX) return false;

    snprintf(server->host, sizeof server->host, "%.*s", (int)size, host);
    snprintf(server->url, sizeof server->url, "%s://%.*s:%lu", server->is_tls ? "tls" : "nats",
             shown, text, port);
    return true;
}

/* Returns what is wrong, or NULL. */
static const char *read_url(const char *text, const char *end, nats_server *server) {
    *server = (nats_server){.is_tls = strncmp(text, "tls://", 6) == 0};
    if (!server->is_tls && strncmp(text, "nats://", 7) != 0)
        return "it must begin with nats:// or tls://";
    text = strchr(text, '/') + 2;
    const char *at = memrchr(text, '@', (size_t)(end - text));
    if (at && !read_credentials(text, at, server))
        return "its credentials are too long, or have a control character or a stray %";
    return read_address(at ? at + 1 : text, end, server) ? NULL : "its host or port is not valid";
}

tyd_status servers_parse(const char *urls, nats_servers *servers, tyd_error *error) {
    servers->count = 0;
    for (const char *text = urls, *end;; text = end + 1) {
        if (servers->count == NATS_SERVERS_MAX)
            return FAIL(error, TYD_INVALID, "there may be %d NATS URLs at most", NATS_SERVERS_MAX);
        text += strspn(text, " ");
        end = strchrnul(text, ',');
        const char *wrong = read_url(text, end, &servers->items[servers->count++]);
        if (wrong)
            return FAIL(error, TYD_INVALID,
                        "NATS URL %zu is wrong: %s. Write nats://[USER:PASSWORD@]HOST[:PORT], and "
                        "in a password %%2C for a comma and %%25 for a %%",
                        servers->count, wrong);
        if (*end == '\0') return TYD_OK;
    }
}

/* Keeps the console to this machine, and away from other sites open in a browser on it. */
#include "guard.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool guard_is_loopback(struct in_addr address) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* The length of a Host header without its ":PORT". */
static size_t name_length(const char *host) {
    const char *colon = strrchr(host, ':');
    bool has_port = colon && colon[1 + strspn(colon + 1, "0123456789")] == '\0';
    return has_port ? (size_t)(colon - host) : strlen(host);
}

/* Any site can point its own name at 127.0.0.1, so only names that DNS has no say in will do.
 * The port is not compared, because a tunnel's end may have another, and may be on IPv6. */
static bool host_is_local(const char *host) {
    char name[INET_ADDRSTRLEN];
    size_t length = name_length(host);
    if (length >= sizeof name) return false;
    snprintf(name, sizeof name, "%.*s", (int)length, host);

    struct in_addr address;
    if (inet_pton(AF_INET, name, &address) == 1) return guard_is_loopback(address);
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0;
}

static bool origin_matches(const char *origin, const char *host) {
    static const char scheme[] = "http://";
    return strncmp(origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(origin + strlen(scheme), host) == 0;
}

bool guard_admit(const http_request *request) {
    const char *host = http_header(request, "Host");
    if (!host || !host_is_local(host)) {
        http_refuse(request, HTTP_FORBIDDEN, "bad_host",
                    "The Host header must be localhost or a loopback address.");
        return false;
    }
    const char *origin = http_header(request, "Origin");
    if (origin && !origin_matches(origin, host)) {
        http_refuse(request, HTTP_FORBIDDEN, "bad_origin",
                    "Pages from other origins may not use the console.");
        return false;
    }
    return true;
}

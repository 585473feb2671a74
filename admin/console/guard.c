/* Keeps the console from strangers, and from other sites that are open in a browser. */
#include "guard.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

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

    return host_is_loopback(name) || strcasecmp(name, "localhost") == 0 ||
           strcmp(name, "[::1]") == 0;
}

/* It may be behind a proxy that speaks TLS. */
static bool origin_matches(const char *origin, const char *host) {
    size_t scheme = strncmp(origin, "https://", strlen("https://")) == 0 ? strlen("https://")
                                                                         : strlen("http://");
    return (scheme > strlen("http://") || strncmp(origin, "http://", scheme) == 0) &&
           strcasecmp(origin + scheme, host) == 0;
}

bool guard_covers_figures(const guard *self, const http_request *request) {
    uint64_t is_asked_for = 0;
    http_query_number(request, "check_token", &is_asked_for);
    return self->is_exposed || is_asked_for;
}

bool guard_check_token(const guard *self, const http_request *request) {
    static const char scheme[] = "Bearer ";
    const char *header = http_header(request, "Authorization");
    bool has_scheme = header && strncasecmp(header, scheme, strlen(scheme)) == 0;
    if (token_matches(&self->secret, has_scheme ? header + strlen(scheme) : NULL)) return true;
    http_refuse(request, HTTP_UNAUTHORIZED, "bad_token", "This needs the console's token.");
    return false;
}

/* Where the token guards everything, a site that has pointed its name here still gets nothing. */
bool guard_admit(const guard *self, const http_request *request) {
    const char *host = http_header(request, "Host");
    if (!host || !(self->is_exposed || host_is_local(host))) {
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

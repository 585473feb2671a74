/* The routes that modules export. They are looked up afresh, and so follow reloads. */
#pragma once

#include <tickyard/http.h>

typedef struct {
    const char *module;
    const char *name; /* "POST /payments" */
    tyd_http_route_def def;
} http_route;

/* Gives the next from an index that starts at 0. False past the last. */
bool http_route_next(const tyd_ctx *ctx, size_t *index, http_route *route);

static inline bool http_route_has_method(const http_route *route, const char *method) {
    return strncmp(route->name, method, strlen(method)) == 0 && route->name[strlen(method)] == ' ';
}

static inline const char *http_route_path(const http_route *route) {
    const char *space = strchr(route->name, ' ');
    return space ? space + 1 : "";
}

/* Refuses any that is malformed or open to all, and warns of those that are closed. It blocks. */
tyd_status http_routes_check(tyd_ctx *ctx);

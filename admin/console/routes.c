/* Decides what answers each request. */
#include "routes.h"

#include <string.h>

#include "api.h"
#include "assets.h"
#include "common/check.h"
#include "guard.h"

typedef struct {
    const char *path;
    void (*respond)(const http_request *request, const api_source *source);
} route;

static void health(const http_request *request, const api_source *source) {
    static const char ok[] = "ok\n";
    http_respond(request, HTTP_OK, "text/plain; charset=utf-8", tyd_bytes_of(ok, strlen(ok)));
}

static const route routes[] = {
    {"/healthz", health},
    {"/api/v1/status", api_status},
    {"/api/v1/cores", api_cores},
    {"/api/v1/timers", api_timers},
};

static const route *find_route(const char *path) {
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(routes[i].path, path) == 0) return &routes[i];
    }
    return NULL;
}

static const asset *find_asset(const char *path) {
    for (const asset *file = console_assets; file->path; file++) {
        if (strcmp(file->path, path) == 0) return file;
    }
    return NULL;
}

static bool only_reads(const http_request *request) {
    return strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
}

void routes_dispatch(const http_request *request, const void *user) {
    if (!guard_admit(request)) return;

    const route *found = find_route(request->path);
    const asset *file = find_asset(request->path);
    if (!found && !file) {
        http_refuse(request, HTTP_NOT_FOUND, "not_found", "The console has nothing at this path.");
    } else if (!only_reads(request)) {
        http_refuse(request, HTTP_METHOD_NOT_ALLOWED, "bad_method", "Use GET or HEAD.");
    } else if (found) {
        found->respond(request, user);
    } else {
        http_respond(request, HTTP_OK, file->type, file->content);
    }
}

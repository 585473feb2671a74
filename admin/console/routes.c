/* Matches paths, checks methods and tokens, and serves what is not JSON. */
#include "routes.h"

#include <errno.h>

#include "api/api.h"
#include "assets.h"
#include "prometheus.h"

#define TEXT "text/plain; charset=utf-8"

/* Figures say no more than /metrics does, so on loopback they need no token. */
typedef enum { FIGURES, DETAILS, ACTION } route_kind;

typedef struct {
    const char *path; /* a # stands for an id */
    route_fn *run;
    route_kind kind;
} route;

static const route routes[] = {
    {"/api/v1/status", api_status, FIGURES},
    {"/api/v1/cores", api_cores, FIGURES},
    {"/api/v1/history", api_history, FIGURES},
    {"/api/v1/actors", api_actors, DETAILS},
    {"/api/v1/actors/#", api_actor, DETAILS},
    {"/api/v1/actors/#/stop", api_stop_actor, ACTION},
    {"/api/v1/timers", api_timers, DETAILS},
    {"/api/v1/timers/upcoming", api_upcoming, DETAILS},
    {"/api/v1/timers/#/cancel", api_cancel_timer, ACTION},
    {"/api/v1/opcodes", api_opcodes, FIGURES},
    {"/api/v1/modules", api_modules, DETAILS},
    {"/api/v1/modules/reload", api_reload, ACTION},
    {"/api/v1/schema", api_schema, DETAILS},
    {"/api/v1/tables/reload", api_reload_tables, ACTION},
    {"/api/v1/certificates/reload", api_reload_certificates, ACTION},
    {"/api/v1/clients", api_clients, DETAILS},
    {"/api/v1/clients/#/disconnect", api_disconnect_client, ACTION},
    {"/api/v1/zones", api_zones, DETAILS},
    {"/api/v1/zones/#", api_zone, DETAILS},
    {"/api/v1/slow-steps", api_slow_steps, DETAILS},
    {"/api/v1/keys", api_keys, DETAILS},
    {"/api/v1/saved", api_saved, DETAILS},
    {"/api/v1/saved/state", api_saved_state, DETAILS},
    {"/api/v1/saved/edit", api_edit, ACTION},
    {"/api/v1/backup", api_backup, ACTION},
    {"/api/v1/log-level", api_log_level, ACTION},
};

static bool matches(const char *pattern, const char *path, uint64_t *id) {
    size_t before = strcspn(pattern, "#");
    if (!pattern[before]) return strcmp(pattern, path) == 0;
    if (strncmp(pattern, path, before) != 0 || path[before] < '1' || path[before] > '9')
        return false;
    char *rest;
    errno = 0;
    *id = strtoull(path + before, &rest, 10);
    return errno == 0 && strcmp(pattern + before + 1, rest) == 0;
}

static const route *find_route(const char *path, uint64_t *id) {
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (matches(routes[i].path, path, id)) return &routes[i];
    }
    return NULL;
}

static const asset *find_asset(const char *path) {
    for (const asset *file = console_assets; file->path; file++) {
        if (strcmp(file->path, path) == 0) return file;
    }
    return NULL;
}

static void say(const http_request *request, http_status status, const char *text) {
    http_respond(request, status, TEXT, tyd_bytes_of(text, strlen(text)));
}

static bool has_right_method(const http_request *request) {
    bool only_reads = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    if (request->takes_post ? strcmp(request->method, "POST") == 0 : only_reads) return true;
    http_refuse(request, HTTP_METHOD_NOT_ALLOWED, "bad_method",
                request->takes_post ? "Use POST." : "Use GET or HEAD.");
    return false;
}

void routes_dispatch(http_request *request, void *user) {
    tyd_console *console = user;
    if (!guard_admit(&console->guard, request)) return;
    uint64_t id = 0;
    const route *found = find_route(request->path, &id);
    const asset *file = find_asset(request->path);
    bool is_metrics = strcmp(request->path, "/metrics") == 0;
    bool is_health = strcmp(request->path, "/healthz") == 0;
    if (!found && !file && !is_metrics && !is_health && strcmp(request->path, "/readyz") != 0) {
        http_refuse(request, HTTP_NOT_FOUND, "not_found", "The console has nothing at this path.");
        return;
    }
    request->takes_post = found && found->kind == ACTION;
    bool needs_token = (found && found->kind != FIGURES) ||
                       ((found || is_metrics) && guard_covers_figures(&console->guard, request));
    if (!has_right_method(request) || (needs_token && !guard_check_token(&console->guard, request)))
        return;

    if (found) {
        exchange_run(request, console, id, found->run);
    } else if (file) {
        http_respond(request, HTTP_OK, file->type, file->content);
    } else if (is_metrics) {
        prometheus_respond(request, console->runtime);
    } else {
        const char *obstacle = is_health ? NULL : server_obstacle(console->runtime);
        if (obstacle) {
            http_refuse(request, HTTP_UNAVAILABLE, "not_ready", obstacle);
        } else {
            say(request, HTTP_OK, "ok\n");
        }
    }
}

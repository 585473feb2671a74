/* Matches paths, checks methods and tokens, and serves what is not JSON. */
#include "routes.h"

#include <errno.h>

#include "api/api.h"
#include "assets.h"
#include "prometheus.h"
#include "relay.h"

#define TEXT "text/plain; charset=utf-8"

/* Figures say no more than /metrics does, so on loopback they need no token. */
typedef enum { FIGURES, DETAILS, ACTION } route_kind;

/* Whether another node's console may have it run here. */
typedef enum { OWN_NODE, ANY_NODE } route_reach;

enum { UPLOAD_MAX = 32 << 20 };

typedef struct {
    const char *path; /* a # stands for an id */
    route_fn *run;
    route_kind kind;
    route_reach reach;
} route;

static const route routes[] = {
    {"/api/v1/status", api_status, FIGURES, OWN_NODE},
    {"/api/v1/cores", api_cores, FIGURES, OWN_NODE},
    {"/api/v1/history", api_history, FIGURES, OWN_NODE},
    {"/api/v1/actors", api_actors, DETAILS, ANY_NODE},
    {"/api/v1/actors/find", api_find_actor, DETAILS, ANY_NODE},
    {"/api/v1/actors/#", api_actor, DETAILS, ANY_NODE},
    {"/api/v1/actors/#/stop", api_stop_actor, ACTION, ANY_NODE},
    {"/api/v1/timers", api_timers, DETAILS, ANY_NODE},
    {"/api/v1/timers/upcoming", api_upcoming, DETAILS, ANY_NODE},
    {"/api/v1/timers/#/cancel", api_cancel_timer, ACTION, ANY_NODE},
    {"/api/v1/opcodes", api_opcodes, FIGURES, OWN_NODE},
    {"/api/v1/modules", api_modules, DETAILS, OWN_NODE},
    {"/api/v1/modules/check", api_check, ACTION, ANY_NODE},
    {"/api/v1/modules/load", api_load, ACTION, ANY_NODE},
    {"/api/v1/modules/reload", api_reload, ACTION, ANY_NODE},
    {"/api/v1/modules/rollback", api_rollback, ACTION, ANY_NODE},
    {"/api/v1/schema", api_schema, DETAILS, OWN_NODE},
    {"/api/v1/tables/reload", api_reload_tables, ACTION, ANY_NODE},
    {"/api/v1/certificates/reload", api_reload_certificates, ACTION, OWN_NODE},
    {"/api/v1/clients", api_clients, DETAILS, ANY_NODE},
    {"/api/v1/clients/#", api_client, DETAILS, ANY_NODE},
    {"/api/v1/clients/#/disconnect", api_disconnect_client, ACTION, ANY_NODE},
    {"/api/v1/names", api_names, DETAILS, ANY_NODE},
    {"/api/v1/zones", api_zones, DETAILS, ANY_NODE},
    {"/api/v1/zones/#", api_zone, DETAILS, ANY_NODE},
    {"/api/v1/zones/#/level", api_zone_level, DETAILS, ANY_NODE},
    {"/api/v1/slow-steps", api_slow_steps, DETAILS, OWN_NODE},
    {"/api/v1/lua-errors", api_lua_errors, DETAILS, ANY_NODE},
    {"/api/v1/keys", api_keys, DETAILS, OWN_NODE},
    {"/api/v1/saved", api_saved, DETAILS, OWN_NODE},
    {"/api/v1/saved/state", api_saved_state, DETAILS, ANY_NODE},
    {"/api/v1/saved/edit", api_edit, ACTION, ANY_NODE},
    {"/api/v1/nodes", api_nodes, DETAILS, OWN_NODE},
    {"/api/v1/drain", api_drain, ACTION, OWN_NODE},
    {"/api/v1/backup", api_backup, ACTION, OWN_NODE},
    {"/api/v1/log-level", api_log_level, ACTION, OWN_NODE},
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

static route_fn *find_for_other_node(const char *path, uint64_t *id) {
    const route *found = find_route(path, id);
    return found && found->reach == ANY_NODE ? found->run : NULL;
}

owned_bytes routes_answer_node(void *console, tyd_bytes question) {
    return relay_answer(console, question, find_for_other_node);
}

static void run_route(tyd_console *console, const http_request *request, const route *found,
                      uint64_t id) {
    char *upload = NULL;
    size_t size = 0;
    bool is_edit = found->run == api_edit;
    tyd_status status = is_edit ? http_read_body(request, UPLOAD_MAX, &upload, &size) : TYD_OK;
    outcome result = {0};
    if (status == TYD_OK && (size > 0 || !is_edit)) {
        result =
            relay_follow(console, (route_call){request, {.id = id}, {upload, size}}, found->run);
    } else if (status != TYD_NO_MEMORY) {
        result = outcome_of_refusal(
            HTTP_BAD_REQUEST, "bad_request",
            "An edit needs a whole body of up to 32 MiB, with its Content-Length.");
    }
    http_respond_json(request, result.status, result.text);
    free(result.text);
    free(upload);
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
        run_route(console, request, found, id);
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

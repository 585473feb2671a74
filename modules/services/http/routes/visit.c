/* Finds a request's route, has the request admitted, and runs the game's handler. */
#include "routes/visit.h"

#include <http_parser.h>
#include <stdio.h>

#include "names.h"
#include "routes/admission.h"
#include "routes/declared.h"
#include "text/headers.h"
#include "tickyard/http.tyd.h"

static tyd_status refuse(tyd_ctx *ctx, Http__Response *response, uint32_t status,
                         const char *word) {
    http__response__init(response);
    response->status = status;
    return TYD_HTTP_ADD(ctx, response, json, "error", word);
}

/* Otherwise it lists the methods that the path has. */
static bool find_route(const tyd_ctx *ctx, const Http__Request *request, http_route *route,
                       char *others, size_t room) {
    size_t path_size = strcspn(request->url, "?");
    for (size_t index = 0; http_route_next(ctx, &index, route);) {
        const char *path = http_route_path(route);
        if (strlen(path) != path_size || memcmp(path, request->url, path_size) != 0) continue;
        if (http_route_has_method(route, request->method)) return true;
        size_t used = strlen(others);
        snprintf(others + used, room - used, "%s%.*s", used ? ", " : "",
                 (int)strcspn(route->name, " "), route->name);
    }
    return false;
}

static tyd_status turn_away(tyd_ctx *ctx, const http_route *route, const char *address,
                            const http_admission *admission, Http__Response *response) {
    if (may_log(ctx, true))
        tyd_log(ctx, TYD_LOG_WARNING, "refused \"%s\" from %s%s: %s", route->name, address,
                admission->verdict == ROUTE_IS_CLOSED ? ", as the route is closed" : "",
                admission->cause);
    if (admission->verdict == BAD_QUERY)
        return refuse(ctx, response, HTTP_STATUS_BAD_REQUEST, "malformed");
    tyd_metric_add(ctx, METRIC_REQUESTS_UNAUTHORISED, 1);
    if (admission->verdict == ROUTE_IS_CLOSED)
        return refuse(ctx, response, HTTP_STATUS_SERVICE_UNAVAILABLE, "closed");
    TYD_TRY(refuse(ctx, response, HTTP_STATUS_UNAUTHORIZED, "unauthorised"));
    return route->def.token_file
               ? TYD_HTTP_ADD(ctx, response, headers, "WWW-Authenticate", "Bearer")
               : TYD_OK;
}

/* A sender tries again after a 5xx, so a fetch that has failed must not look like a refusal. */
static uint32_t http_status_for(tyd_status status) {
    if (status == TYD_INVALID) return HTTP_STATUS_BAD_REQUEST;
    if (status == TYD_NOT_FOUND) return HTTP_STATUS_NOT_FOUND;
    if (status == TYD_CANCELLED) return HTTP_STATUS_SERVICE_UNAVAILABLE;
    if (protobuf_c_enum_descriptor_get_value(&http__refusal__descriptor, status))
        return HTTP_STATUS_BAD_GATEWAY;
    return tyd_is_refusal(status) ? HTTP_STATUS_UNPROCESSABLE_ENTITY
                                  : HTTP_STATUS_INTERNAL_SERVER_ERROR;
}

static tyd_status tell_of(tyd_ctx *ctx, const http_route *route, tyd_status status,
                          Http__Response *response) {
    char word[32];
    if (status < TYD_FIRST_SERVICE_STATUS) {
        snprintf(word, sizeof word, "%s", tyd_status_name(status));
    } else {
        snprintf(word, sizeof word, "%d", status);
    }
    uint32_t http_status = http_status_for(status);
    if (http_status >= HTTP_STATUS_INTERNAL_SERVER_ERROR && may_log(ctx, false))
        tyd_log(ctx, TYD_LOG_ERROR,
                "the route \"%s\" of module \"%s\" has ended with the status %s", route->name,
                route->module, word);
    return refuse(ctx, response, http_status, word);
}

static tyd_status run_handler(tyd_ctx *ctx, const http_route *route, const Http__Request *request,
                              Http__Response *response) {
    tyd_scope outer = tyd_module_enter_awaiting(ctx, route->module);
    tyd_status status = outer.bits ? route->def.fn(ctx, request, response) : TYD_UNAVAILABLE;
    tyd_module_leave(ctx, outer);
    if (status != TYD_OK) return tell_of(ctx, route, status, response);

    if (response->status == 0) response->status = HTTP_STATUS_OK;
    const char *fault = response->status < 200 || response->status > 599
                            ? "its status is not from 200 to 599"
                            : http_headers_fault(ENTRIES_OF(response, headers));
    if (!fault) return TYD_OK;
    if (may_log(ctx, false))
        tyd_log(ctx, TYD_LOG_ERROR, "a response to \"%s\" of module \"%s\" is not sent: %s",
                route->name, route->module, fault);
    return refuse(ctx, response, HTTP_STATUS_INTERNAL_SERVER_ERROR, "failed");
}

static tyd_status serve(tyd_ctx *ctx, const Http__Request *request, Http__Response *response) {
    http_route route;
    char others[sizeof "GET, POST, PUT, PATCH, DELETE"] = "";
    if (!find_route(ctx, request, &route, others, sizeof others)) {
        if (!others[0]) return refuse(ctx, response, HTTP_STATUS_NOT_FOUND, "no_route");
        TYD_TRY(refuse(ctx, response, HTTP_STATUS_METHOD_NOT_ALLOWED, "wrong_method"));
        return TYD_HTTP_ADD(ctx, response, headers, "Allow", others);
    }
    http_admission admission;
    TYD_TRY(http_admission_call(ctx, &route.def, &admission));
    if (admission.verdict != ADMITTED)
        return turn_away(ctx, &route, request->address, &admission, response);
    tyd_time began = tyd_now(ctx);
    tyd_status status = run_handler(ctx, &route, admission.request, response);
    tyd_metric_observe(ctx, METRIC_REQUEST_MS, (tyd_now(ctx) - began) / TYD_MS(1));
    return status;
}

static tyd_status visit(tyd_ctx *ctx, void *state, const Http__Request *request,
                        Http__Response *response) {
    tyd_status status = serve(ctx, request, response);
    tyd_stop(ctx, tyd_self(ctx));
    return status;
}

const tyd_actor_def http_visit_actor = {
    .name = VISIT_TYPE,
    .handlers = TYD_HANDLERS({HTTP_CALL_ROUTE(visit), .awaits = true}),
};

/* The module's settings and metrics, and what it checks before a start or a reload. */
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "address.h"
#include "names.h"
#include "routes/admission.h"
#include "routes/declared.h"
#include "routes/visit.h"
#include "service.h"
#include "tickyard/http.tyd.h"

/* A message must hold such a body and its JSON. */
enum { BODY_BYTES_MAX = 4 << 20, AT_ONCE_MAX = 4096 };

/* The listener reads these as it starts. */
static const char *const lasting[LASTING_SETTINGS] = {"listen", "connections", "request_bytes",
                                                      "transfer_timeout_ms"};

static tyd_status check_listen(tyd_ctx *ctx) {
    const char *given = tyd_setting_text(ctx, "listen");
    http_address address;
    if (!given[0]) return TYD_OK;
    if (!http_address_read(given, &address)) {
        tyd_log(ctx, TYD_LOG_ERROR,
                "listen is \"%s\"; give a numeric address and a port, such as 127.0.0.1:7190",
                given);
        return TYD_INVALID;
    }
    if (http_address_is_loopback(&address) || tyd_setting_integer(ctx, "behind_proxy"))
        return TYD_OK;
    tyd_log(ctx, TYD_LOG_ERROR,
            "listen is %s, where tokens and bodies would come in the clear, as routes have no TLS "
            "of their own; use 127.0.0.1, or if only a proxy with TLS can reach it, set "
            "behind_proxy",
            given);
    return TYD_INVALID;
}

static tyd_status check_ca_file(tyd_ctx *ctx) {
    const char *path = tyd_setting_text(ctx, "ca_file");
    if (!path[0]) return TYD_OK;
    FILE *file = fopen(path, "re");
    const char *fault = file ? "it has no certificate in PEM" : strerrordesc_np(errno);
    char line[256];
    for (int i = 0; file && fault && i < 10000 && fgets(line, sizeof line, file); i++) {
        if (strstr(line, "-----BEGIN") && strstr(line, "CERTIFICATE-----")) fault = NULL;
    }
    if (file) fclose(file);
    if (fault) tyd_log(ctx, TYD_LOG_ERROR, "the ca_file %s: %s", path, fault);
    return fault ? TYD_INVALID : TYD_OK;
}

static tyd_status check(tyd_ctx *ctx) {
    TYD_TRY(check_listen(ctx));
    TYD_TRY(check_ca_file(ctx));
    return http_routes_check(ctx);
}

static tyd_status prepare(tyd_ctx *ctx) {
    if (sodium_init() < 0) return TYD_FAILED;
    TYD_TRY(check(ctx));
    http_service *service = calloc(1, sizeof *service);
    if (!service) return TYD_NO_MEMORY;
    for (size_t i = 0; i < LASTING_SETTINGS; i++)
        service->lasting[i] = tyd_setting_text(ctx, lasting[i]);
    tyd_status status = tyd_module_share(ctx, service);
    if (status != TYD_OK) free(service);
    return status;
}

static tyd_status review(tyd_ctx *ctx) {
    const http_service *service = tyd_module_shared(ctx);
    for (size_t i = 0; service && i < LASTING_SETTINGS; i++) {
        if (strcmp(service->lasting[i], tyd_setting_text(ctx, lasting[i])) == 0) continue;
        tyd_log(ctx, TYD_LOG_ERROR, "a change of the setting %s needs a restart", lasting[i]);
        return TYD_CONFLICT;
    }
    return check(ctx);
}

#define MILLISECONDS .kind = TYD_HISTOGRAM, .bounds = TYD_BOUNDS(5, 25, 100, 250, 1000, 2500, 10000)

static const tyd_metric_def metrics[] = {
    [METRIC_FETCHES] = {.name = "http_fetches", .help = "Fetches that have begun"},
    [METRIC_FETCHES_REFUSED] = {.name = "http_fetches_refused",
                                .help =
                                    "Fetches that were malformed or past a bound, and never began"},
    [METRIC_FETCHES_FAILED] = {.name = "http_fetches_failed",
                               .help = "Fetches that began, and ended with no response"},
    [METRIC_FETCHES_OPEN] = {"http_fetches_open", "Fetches under way", .kind = TYD_GAUGE},
    [METRIC_FETCH_MS] = {"http_fetch_ms", "Milliseconds that a fetch took", MILLISECONDS},
    [METRIC_REQUESTS] = {.name = "http_requests", .help = "Whole requests that have come"},
    [METRIC_REQUESTS_UNAUTHORISED] = {.name = "http_requests_unauthorised",
                                      .help = "Requests with no proof, or for a closed route"},
    [METRIC_REQUESTS_FAILED] = {.name = "http_requests_failed",
                                .help = "Requests that were answered with a 5xx"},
    [METRIC_REQUEST_MS] = {"http_request_ms", "Milliseconds that a route's handler took",
                           MILLISECONDS},
    [METRIC_CONNECTIONS] = {"http_connections", "Connections to the routes' listener",
                            .kind = TYD_GAUGE},
    [METRIC_CONNECTIONS_DROPPED] = {.name = "http_connections_dropped",
                                    .help =
                                        "Connections that were malformed, too large or too slow"},
};

static const tyd_setting_def settings[] = {
    {"fetches", TYD_INTEGER, "256", 1, AT_ONCE_MAX},
    {"fetch_bytes", TYD_INTEGER, "1048576", 1, BODY_BYTES_MAX},
    {"fetch_timeout_ms", TYD_INTEGER, "10000", 1, TIMEOUT_MS_MAX},
    {"ca_file", TYD_PATH, .fallback = ""},
    {"cleartext_credentials", TYD_BOOLEAN, .fallback = "false"},
    {"listen", TYD_TEXT, .fallback = ""},
    {"behind_proxy", TYD_BOOLEAN, .fallback = "false"},
    {"secrets", TYD_PATH, .fallback = ""},
    {"connections", TYD_INTEGER, "256", 1, AT_ONCE_MAX},
    {"request_bytes", TYD_INTEGER, "262144", 1, BODY_BYTES_MAX},
    {"transfer_timeout_ms", TYD_INTEGER, "10000", 100, TIMEOUT_MS_MAX},
    {"handler_timeout_ms", TYD_INTEGER, "30000", 1, TIMEOUT_MS_MAX},
};

TYD_MODULE(.name = "http", .version = TYD_VERSION, .opcodes = TYD_OPCODES({860, 899}),
           .schemas = TYD_SCHEMAS(&tickyard_http_schema), .settings = TYD_LIST(settings),
           .metrics = TYD_LIST(metrics), .state_size = sizeof(log_rations),
           .actors = TYD_ACTORS(&http_service_actor, &http_visit_actor),
           .exports = TYD_EXPORTS(TYD_WORK(ADMISSION_WORK, http_admission_work)),
           .on_prepare = prepare, .on_review = review, .free_shared = http_service_free);

/* A small HTTP server: one handler sees every request. The only code that knows civetweb. */
#include "http.h"

#include <civetweb.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/retry_in_use.h"
#include "base/thread.h"
#include "common/check.h"
#include "common/error.h"
#include "common/json_output.h"
#include "port.h"

/* Every response has these: nothing is cached, framed, or shared with another origin. */
#define COMMON_HEADERS                                                                   \
    "Connection: close\r\n"                                                              \
    "Cache-Control: no-store\r\n"                                                        \
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; " \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "          \
    "frame-ancestors 'none'\r\n"                                                         \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                      \
    "Referrer-Policy: no-referrer\r\n"                                                   \
    "X-Content-Type-Options: nosniff\r\n"

const char *http_header(const http_request *request, const char *name) {
    return mg_get_header(request->connection, name);
}

bool http_query_number(const http_request *request, const char *name, uint64_t *value) {
    enum { ABSENT = -1 };
    char text[sizeof "18446744073709551615"];
    int length = mg_get_var(request->query, strlen(request->query), name, text, sizeof text);
    if (length == ABSENT) return true;
    if (length <= 0 || strspn(text, "0123456789") != (size_t)length) return false;
    *value = strtoull(text, NULL, 10);
    return true;
}

bool http_query_text(const http_request *request, const char *name, char *text, size_t room) {
    enum { TOO_LONG = -2 };
    return mg_get_var(request->query, strlen(request->query), name, text, room) != TOO_LONG;
}

bool http_query_value(const http_request *request, const char *name, size_t index, char *text,
                      size_t room) {
    return mg_get_var2(request->query, strlen(request->query), name, text, room, index) >= 0;
}

tyd_status http_read_body(const http_request *request, size_t most, char **body, size_t *size) {
    const char *length = http_header(request, "Content-Length");
    *body = NULL;
    *size = length ? strtoull(length, NULL, 10) : 0;
    if (*size > most) return TYD_LIMIT;
    if (!(*body = malloc(*size + 1))) return TYD_NO_MEMORY;
    /* curl would wait for this as long as a connection may be silent. */
    if (http_header(request, "Expect"))
        mg_printf(request->connection, "HTTP/1.1 100 Continue\r\n\r\n");
    size_t taken = 0;
    for (int got = 1; got > 0 && taken < *size; taken += (size_t)MAX(got, 0))
        got = mg_read(request->connection, *body + taken, *size - taken);
    return taken == *size ? TYD_OK : TYD_FAILED;
}

/* A path takes either POST alone, or GET and HEAD. */
static const char *extra_header(const http_request *request, http_status status) {
    if (status == HTTP_UNAUTHORIZED) return "WWW-Authenticate: Bearer\r\n";
    if (status != HTTP_METHOD_NOT_ALLOWED) return "";
    return request->takes_post ? "Allow: POST\r\n" : "Allow: GET, HEAD\r\n";
}

void http_respond(const http_request *request, http_status status, const char *type,
                  tyd_bytes body) {
    struct mg_connection *connection = request->connection;
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s" COMMON_HEADERS
              "\r\n",
              (int)status, mg_get_response_code_text(connection, (int)status), type, body.size,
              extra_header(request, status));
    if (strcmp(request->method, "HEAD") != 0) mg_write(connection, body.data, body.size);
}

char *http_error_text(const char *code, const char *message) {
    bool lacks_memory = false;
    json object = json_begin(&lacks_memory);
    json_string(object, "error", code);
    json_string(object, "message", message);
    return json_finish(object);
}

void http_respond_json(const http_request *request, http_status status, const char *text) {
    const char *body =
        text ? text : "{\"error\":\"no_memory\",\"message\":\"The server is out of memory.\"}";
    http_respond(request, text ? status : HTTP_INTERNAL_ERROR, "application/json",
                 tyd_bytes_of(body, strlen(body)));
}

void http_refuse(const http_request *request, http_status status, const char *code,
                 const char *message) {
    char *text = http_error_text(code, message);
    http_respond_json(request, status, text);
    free(text);
}

static const http_server *server_of(const struct mg_connection *connection) {
    return mg_get_user_data(mg_get_context(connection));
}

static http_request request_of(struct mg_connection *connection) {
    const struct mg_request_info *info = mg_get_request_info(connection);
    return (http_request){
        .connection = connection,
        .method = info->request_method ? info->request_method : "",
        .path = info->local_uri_raw ? info->local_uri_raw : "",
        .query = info->query_string ? info->query_string : "",
        .peer = info->remote_addr,
    };
}

/* Claiming every request here keeps it from civetweb's own routing, which matches by prefix,
 * serves files and approves CORS preflights. */
static int on_request(struct mg_connection *connection) {
    const http_server *server = server_of(connection);
    http_request request = request_of(connection);
    server->handler(&request, server->user);
    return 1;
}

/* civetweb's own error page would repeat the client's text, and lack the common headers. */
static int on_malformed_request(struct mg_connection *connection, int status, const char *text) {
    http_request request = request_of(connection);
    http_refuse(&request, (http_status)status, "bad_request", "The request is not valid HTTP/1.");
    return 0;
}

static int on_log(const struct mg_connection *connection, const char *text) {
    tyd_runtime_log(server_of(connection)->log, TYD_LOG_DEBUG, "console: %s", text);
    return 1;
}

static struct mg_context *start_civetweb(http_server *server) {
    char address[ENDPOINT_TEXT_SIZE];
    endpoint_format(&server->address, address);
    /* clang-format off */
    const char *options[] = {
        "listening_ports", address,
        "num_threads", "48",          /* a browser opens up to six connections, and may send nothing */
        "request_timeout_ms", "1000", /* a silent connection holds a thread for this long */
        "enable_keep_alive", "no",    /* and so would an idle one */
        "tcp_nodelay", "1",
        "decode_url", "no",           /* decoded, "/healthz%00x" would pass for "/healthz" */
        NULL,
    };
    /* clang-format on */
    const struct mg_callbacks callbacks = {
        .begin_request = on_request,
        .http_error = on_malformed_request,
        .log_message = on_log,
    };
    return mg_start(&callbacks, server, options);
}

/* civetweb keeps no error number, so ask the system again. */
static tyd_status explain_failed_start(const http_server *server, tyd_error *error) {
    char address[ENDPOINT_TEXT_SIZE];
    endpoint_format(&server->address, address);
    int cause = port_try_bind(&server->address);
    if (!cause) return FAIL(error, TYD_FAILED, "the console can't start its server on %s", address);
    return FAIL(error, TYD_FAILED, "the console can't listen on %s: %s%s", address, strerror(cause),
                cause == EADDRINUSE ? "; stop what is there, or choose another port" : "");
}

tyd_status http_start(http_server *server, tyd_error *error) {
    for (int tries = 0; port_try_bind(&server->address) == EADDRINUSE;) {
        if (!retry_in_use(&tries)) return explain_failed_start(server, error);
    }
    mg_init_library(0);
    sigset_t mask = signals_block_asynchronous(); /* for civetweb's threads to inherit */
    server->context = start_civetweb(server);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (!server->context) {
        mg_exit_library();
        return explain_failed_start(server, error);
    }

    struct mg_server_port bound = {0};
    mg_get_server_ports(server->context, 1, &bound);
    atomic_store(&server->picked_port, (uint16_t)bound.port);
    return TYD_OK;
}

endpoint http_address(const http_server *server) {
    endpoint address = server->address;
    uint16_t picked = atomic_load(&server->picked_port);
    if (picked) address.v4.sin_port = htons(picked);
    return address;
}

static void *knock(void *address) {
    port_knock_until_closed(address);
    return NULL;
}

/* civetweb's accepting thread sleeps for 2 s at a time, and only a connection wakes it early.
 * So while mg_stop waits for that thread, another one connects. */
void http_stop(http_server *server) {
    pthread_t knocker;
    endpoint address = http_address(server);
    bool knocking = thread_start(&knocker, "tyd-console-end", knock, &address) == 0;
    mg_stop(server->context);
    if (knocking) pthread_join(knocker, NULL);
    mg_exit_library();
}

/* A small HTTP server: one handler sees every request. The only code that knows civetweb. */
#pragma once

#include <stdatomic.h>
#include <tickyard/runtime.h>

#include "base/endpoint.h"

typedef enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_CONFLICT = 409,
    HTTP_INTERNAL_ERROR = 500,
    HTTP_UNAVAILABLE = 503,
} http_status;

/* Lasts while its handler runs. The strings are as the client sent them, with nothing decoded. */
typedef struct {
    struct mg_connection *connection;
    const char *method;
    const char *path;
    const char *query; /* "" if there is none */
    const char *peer;
    bool takes_post; /* its path does; the handler sets this */
} http_request;

/* Runs on any of the server's threads, and responds exactly once. */
typedef void http_handler(http_request *request, void *user);

/* The caller fills in all but `context`, and keeps the struct in place until it has stopped. */
typedef struct {
    endpoint address;
    _Atomic uint16_t picked_port; /* set once its threads are serving already */
    http_handler *handler;
    void *user;
    tyd_runtime *log;
    struct mg_context *context;
} http_server;

/* TYD_FAILED. */
tyd_status http_start(http_server *server, tyd_error *error);

/* With the port that was picked, in place of a 0. Any thread. */
endpoint http_address(const http_server *server);

void http_stop(http_server *server);

/* NULL if the request has no such header. */
const char *http_header(const http_request *request, const char *name);

/* Leaves `*value` alone if the query lacks `name`. False if it is not a whole number. */
bool http_query_number(const http_request *request, const char *name, uint64_t *value);

/* Decoded, or "" if the query lacks `name`. False if it does not fit. */
bool http_query_text(const http_request *request, const char *name, char *text, size_t room);

/* One of the values of a parameter that may be repeated. False if it is absent, or too long. */
bool http_query_value(const http_request *request, const char *name, size_t index, char *text,
                      size_t room);

/* As many bytes as Content-Length gives, for the caller to free. TYD_LIMIT past `most` bytes,
 * TYD_FAILED if it is cut short, TYD_NO_MEMORY. */
tyd_status http_read_body(const http_request *request, size_t most, char **body, size_t *size);

void http_respond(const http_request *request, http_status status, const char *type,
                  tyd_bytes body);

/* The JSON of an error, for the caller to free, or NULL if memory runs out. */
char *http_error_text(const char *code, const char *message);

/* With no text, it responds that memory has run out. */
void http_respond_json(const http_request *request, http_status status, const char *text);

/* Responds with a JSON error. */
void http_refuse(const http_request *request, http_status status, const char *code,
                 const char *message);

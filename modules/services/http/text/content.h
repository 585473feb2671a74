/* What a request or a response carries, between its message and the wire. */
#pragma once

#include "text/map.h"
#include "tickyard/http.pb-c.h"

/* Zero is empty. */
typedef struct {
    http_map headers;
    http_buffer body;
} http_content;

/* Each adds what game code has given, with the Content-Type that suits the body. */
void http_content_of_request(http_content *self, const Http__Request *request);
void http_content_of_response(http_content *self, const Http__Response *response);

/* The module's own refusal, by a word that needs no escapes. */
void http_content_of_error(http_content *self, const char *word);

/* Gives a request's method in capitals, or NULL if it is unknown. */
const char *http_request_method(const Http__Request *request);

static inline bool http_method_only_reads(const char *method) {
    return strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
}

/* With its `query`, and no fragment. */
void http_request_write_url(const Http__Request *request, http_buffer *url);

/* Packs a Request that has `head`'s fields and this content, as it has come. */
void http_content_pack_request(const http_content *self, Http__Request head, http_buffer *message);

/* Adds to such a packed one its path, query, and form or JSON. False if its query is not text. */
bool http_request_complete(const Http__Request *request, http_buffer *message);

/* Packs a whole Response, with its JSON. */
void http_content_pack_response(const http_content *self, uint32_t status, http_buffer *message);

bool http_content_has_failed(const http_content *self);
void http_content_free(http_content *self);

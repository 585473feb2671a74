/* Writes bodies from maps, and reads them into maps. */
#include "text/content.h"

#include <strings.h>

#include "text/form.h"
#include "text/headers.h"
#include "text/json.h"

#define FORM_TYPE "application/x-www-form-urlencoded"

static tyd_bytes bytes_of(ProtobufCBinaryData body) {
    return tyd_bytes_of(body.data, body.len);
}

static ProtobufCBinaryData body_of(const http_content *self) {
    return (ProtobufCBinaryData){self->body.size, (uint8_t *)self->body.data};
}

/* Gives its type, or NULL if there is no body. */
static const char *write_body(http_buffer *body, tyd_bytes given, http_entries json) {
    http_buffer_add(body, given.data, given.size);
    if (given.size == 0 && json.count > 0) http_json_write(json, body);
    if (body->size == 0) return NULL;
    return http_json_begins(http_buffer_bytes(body)) ? "application/json"
                                                     : "text/plain; charset=utf-8";
}

void http_content_of_request(http_content *self, const Http__Request *request) {
    http_form_write(ENTRIES_OF(request, form), &self->body);
    const char *type = request->n_form > 0 ? FORM_TYPE
                                           : write_body(&self->body, bytes_of(request->body),
                                                        ENTRIES_OF(request, json));
    http_headers_add_all(&self->headers, ENTRIES_OF(request, headers), type);
}

void http_content_of_response(http_content *self, const Http__Response *response) {
    const char *type =
        write_body(&self->body, bytes_of(response->body), ENTRIES_OF(response, json));
    http_headers_add_all(&self->headers, ENTRIES_OF(response, headers), type);
}

void http_content_of_error(http_content *self, const char *word) {
    http_buffer_print(&self->body, "{\"error\":\"%s\"}", word);
    http_headers_add_all(&self->headers, (http_entries){0}, "application/json");
}

const char *http_request_method(const Http__Request *request) {
    static const char *const methods[] = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", NULL};
    if (!request->method[0])
        return request->body.len || request->n_json || request->n_form ? "POST" : "GET";
    const char *const *each = methods;
    while (*each && strcasecmp(request->method, *each) != 0) each++;
    return *each;
}

void http_request_write_url(const Http__Request *request, http_buffer *url) {
    size_t size = strcspn(request->url, "#");
    http_buffer_add(url, request->url, size);
    http_buffer_add(url, memchr(request->url, '?', size) ? "&" : "?", request->n_query > 0);
    http_form_write(ENTRIES_OF(request, query), url);
}

/* A reader that took the first of a repeated key, and one that took the last, would disagree. */
static void add_values(const ProtobufCMessageDescriptor *descriptor, tyd_bytes body, bool is_json,
                       http_buffer *message) {
    http_map values = {0};
    size_t before = message->size;
    const char *fault = is_json ? http_json_read(body, &values) : http_form_read(body, &values);
    uint32_t number = FIELD_NUMBER(descriptor, is_json ? "json" : "form");
    if (!fault && !http_map_pack(&values, message, number) && is_json)
        fault = "it has two values for one path";
    http_map_free(&values);
    if (!fault) return;
    http_buffer_cut(message, before);
    http_buffer_add_field(message, FIELD_NUMBER(descriptor, "body_fault"), tyd_text(fault));
}

void http_content_pack_request(const http_content *self, Http__Request head, http_buffer *message) {
    head.body = body_of(self);
    http_buffer_add_message(message, &head.base);
    http_map_pack(&self->headers, message, FIELD_NUMBER(&http__request__descriptor, "headers"));
    message->has_failed |= self->body.has_failed;
}

/* No signature covers the Content-Type, so that can't make a form out of the strings in JSON. */
bool http_request_complete(const Http__Request *request, http_buffer *message) {
    const ProtobufCMessageDescriptor *descriptor = &http__request__descriptor;
    tyd_bytes path = tyd_bytes_of(request->url, strcspn(request->url, "?"));
    const char *rest = request->url + path.size;
    http_buffer_add_field(message, FIELD_NUMBER(descriptor, "path"), path);

    http_map query = {0};
    bool is_sound = !http_form_read(tyd_text(rest + (*rest == '?')), &query);
    http_map_pack(&query, message, FIELD_NUMBER(descriptor, "query"));
    http_map_free(&query);

    bool is_json = http_json_begins(bytes_of(request->body));
    const char *type = TYD_HTTP_GET(request, headers, "content-type");
    if (is_json || strncasecmp(type, FORM_TYPE, strlen(FORM_TYPE)) == 0)
        add_values(descriptor, bytes_of(request->body), is_json, message);
    return is_sound;
}

void http_content_pack_response(const http_content *self, uint32_t status, http_buffer *message) {
    const ProtobufCMessageDescriptor *descriptor = &http__response__descriptor;
    Http__Response head = HTTP__RESPONSE__INIT;
    head.status = status;
    head.body = body_of(self);
    http_buffer_add_message(message, &head.base);
    http_map_pack(&self->headers, message, FIELD_NUMBER(descriptor, "headers"));
    tyd_bytes body = http_buffer_bytes(&self->body);
    if (http_json_begins(body)) add_values(descriptor, body, true, message);
    message->has_failed |= self->body.has_failed;
}

bool http_content_has_failed(const http_content *self) {
    return self->body.has_failed || self->headers.texts.has_failed;
}

void http_content_free(http_content *self) {
    http_map_free(&self->headers);
    http_buffer_free(&self->body);
}

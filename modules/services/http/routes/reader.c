/* Keeps what http-parser finds, within bounds. */
#include "routes/reader.h"

#include <limits.h>
#include <strings.h>

#include "text/headers.h"

enum { STOP = -1 };

static int refuse(http_reader *self, uint32_t status, const char *fault) {
    self->refusal = status;
    self->fault = fault;
    return STOP;
}

static int refuse_head(http_reader *self) {
    return refuse(self, HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE, "head_too_large");
}

static int refuse_body(http_reader *self) {
    return refuse(self, HTTP_STATUS_PAYLOAD_TOO_LARGE, "body_too_large");
}

static int refuse_syntax(http_reader *self) {
    return refuse(self, HTTP_STATUS_BAD_REQUEST, "malformed");
}

static int add_to_head(http_reader *self, http_buffer *part, const char *at, size_t size) {
    if ((self->head_size += size) > HTTP_HEADER_BYTES_MAX) return refuse_head(self);
    http_buffer_add(part, at, size);
    return 0;
}

static int end_header(http_reader *self) {
    if (!self->has_value) return 0;
    if (self->content.headers.count == HTTP_HEADERS_MAX) return refuse_head(self);
    if (!http_headers_add(&self->content.headers, http_buffer_bytes(&self->name),
                          http_buffer_bytes(&self->value)))
        return refuse_syntax(self);
    self->expects_continue |= strcasecmp(http_buffer_text(&self->name), "expect") == 0;
    self->has_value = false;
    http_buffer_cut(&self->name, 0);
    http_buffer_cut(&self->value, 0);
    return 0;
}

static int on_target(http_parser *parser, const char *at, size_t size) {
    http_reader *self = parser->data;
    return add_to_head(self, &self->target, at, size);
}

/* Those that follow a chunked body are passed over. */
static int on_name(http_parser *parser, const char *at, size_t size) {
    http_reader *self = parser->data;
    if (self->has_head) return 0;
    return end_header(self) ? STOP : add_to_head(self, &self->name, at, size);
}

static int on_value(http_parser *parser, const char *at, size_t size) {
    http_reader *self = parser->data;
    self->has_value = true;
    return self->has_head ? 0 : add_to_head(self, &self->value, at, size);
}

static int on_head(http_parser *parser) {
    http_reader *self = parser->data;
    if (end_header(self)) return STOP;
    if (http_buffer_text(&self->target)[0] != '/' ||
        !http_is_text(http_buffer_bytes(&self->target)))
        return refuse_syntax(self);
    if (parser->content_length != ULLONG_MAX && parser->content_length > self->body_max)
        return refuse_body(self);
    self->has_head = true;
    return 0;
}

static int on_body(http_parser *parser, const char *at, size_t size) {
    http_reader *self = parser->data;
    if (size > self->body_max - self->content.body.size) return refuse_body(self);
    http_buffer_add(&self->content.body, at, size);
    return 0;
}

static int on_end(http_parser *parser) {
    ((http_reader *)parser->data)->is_whole = true;
    return STOP;
}

void http_reader_init(http_reader *self, size_t body_max) {
    *self = (http_reader){.body_max = body_max};
    http_parser_init(&self->parser, HTTP_REQUEST);
}

void http_reader_feed(http_reader *self, tyd_bytes bytes) {
    static const http_parser_settings hooks = {.on_url = on_target,
                                               .on_header_field = on_name,
                                               .on_header_value = on_value,
                                               .on_headers_complete = on_head,
                                               .on_body = on_body,
                                               .on_message_complete = on_end};
    if (self->is_whole || self->refusal || bytes.size == 0) return;
    self->parser.data = self;
    http_parser_execute(&self->parser, &hooks, bytes.data, bytes.size);
    if (self->is_whole || self->refusal || self->parser.http_errno == HPE_OK) return;
    (self->parser.http_errno == HPE_HEADER_OVERFLOW ? refuse_head : refuse_syntax)(self);
}

void http_reader_pack(const http_reader *self, const char *address, http_buffer *message) {
    Http__Request head = HTTP__REQUEST__INIT;
    head.method = (char *)http_method_str((enum http_method)self->parser.method);
    head.url = (char *)http_buffer_text(&self->target);
    head.address = (char *)address;
    http_content_pack_request(&self->content, head, message);
    message->has_failed |=
        self->target.has_failed || self->name.has_failed || self->value.has_failed;
}

void http_reader_free(http_reader *self) {
    http_buffer_free(&self->target);
    http_buffer_free(&self->name);
    http_buffer_free(&self->value);
    http_content_free(&self->content);
}

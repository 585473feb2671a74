/* Reads one request from a connection, in whatever pieces that comes. */
#pragma once

#include <http_parser.h>

#include "text/content.h"

typedef struct {
    http_parser parser;
    size_t body_max;
    size_t head_size;
    http_buffer target, name, value;
    http_content content;
    bool has_value; /* for the name */
    bool has_head;
    bool expects_continue;
    bool is_whole;
    uint32_t refusal; /* an HTTP status, or 0 */
    const char *fault;
} http_reader;

void http_reader_init(http_reader *self, size_t body_max);

/* It takes no more once the request is whole, or refused. */
void http_reader_feed(http_reader *self, tyd_bytes bytes);

/* A whole one, as a Request. */
void http_reader_pack(const http_reader *self, const char *address, http_buffer *message);

void http_reader_free(http_reader *self);

/* Bytes that grow, and protobuf messages that are written into them a field at a time. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <tickyard/base.h>

/* Zero is empty. Once memory has run out it takes no more, so one check at the end will do. */
typedef struct {
    char *data; /* a zero follows */
    size_t size;
    size_t room;
    bool has_failed;
} http_buffer;

void http_buffer_add(http_buffer *self, const void *data, size_t size);
void http_buffer_print(http_buffer *self, const char *format, ...) TYD_PRINTF(2, 3);
void http_buffer_cut(http_buffer *self, size_t size);
void http_buffer_free(http_buffer *self);

/* Messages that are side by side decode as one, so these can follow each other. */
void http_buffer_add_message(http_buffer *self, const ProtobufCMessage *message);
void http_buffer_add_field(http_buffer *self, uint32_t number, tyd_bytes value);

static inline tyd_bytes http_buffer_bytes(const http_buffer *self) {
    return tyd_bytes_of(self->data ? self->data : "", self->size);
}

static inline const char *http_buffer_text(const http_buffer *self) {
    return self->data ? self->data : "";
}

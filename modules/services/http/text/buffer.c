/* Grows buffers. */
#include "text/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIRE_TYPE_BITS = 3 };

/* Gives the new bytes to fill in, or NULL. */
static char *extend(http_buffer *self, size_t size) {
    if (self->has_failed) return NULL;
    if (!self->data || size >= self->room - self->size) {
        size_t room = self->size + size + self->room / 2 + 64;
        char *data = realloc(self->data, room);
        self->has_failed = !data;
        if (!data) return NULL;
        self->data = data;
        self->room = room;
    }
    self->size += size;
    self->data[self->size] = '\0';
    return self->data + self->size - size;
}

void http_buffer_add(http_buffer *self, const void *data, size_t size) {
    char *added = size > 0 ? extend(self, size) : NULL;
    if (added) memcpy(added, data, size);
}

void http_buffer_print(http_buffer *self, const char *format, ...) {
    va_list values, again;
    va_start(values, format);
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values);
    char *added = extend(self, size);
    if (added) vsnprintf(added, size + 1, format, again);
    va_end(again);
    va_end(values);
}

void http_buffer_cut(http_buffer *self, size_t size) {
    if (size < self->size) self->data[self->size = size] = '\0';
}

void http_buffer_free(http_buffer *self) {
    free(self->data);
    *self = (http_buffer){0};
}

void http_buffer_add_message(http_buffer *self, const ProtobufCMessage *message) {
    char *added = extend(self, protobuf_c_message_get_packed_size(message));
    if (added) protobuf_c_message_pack(message, (uint8_t *)added);
}

static void add_varint(http_buffer *self, uint64_t number) {
    do {
        uint8_t byte = (uint8_t)(number % 128 + (number >= 128 ? 128 : 0));
        http_buffer_add(self, &byte, 1);
    } while (number /= 128);
}

void http_buffer_add_field(http_buffer *self, uint32_t number, tyd_bytes value) {
    add_varint(self, number << WIRE_TYPE_BITS | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    add_varint(self, value.size);
    http_buffer_add(self, value.data, value.size);
}

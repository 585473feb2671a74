/* A queue of bytes that holds no memory while it is empty. */
#pragma once

#include <string.h>
#include <tickyard/base.h>

#include "base/heap.h"

/* Zero is an empty buffer. */
typedef struct {
    char *memory;
    uint32_t begin;
    uint32_t end;
    uint32_t capacity;
} buffer;

static inline size_t buffer_size(const buffer *self) {
    return self->end - self->begin;
}

static inline tyd_bytes buffer_bytes(const buffer *self) {
    return self->memory ? (tyd_bytes){self->memory + self->begin, buffer_size(self)} : TYD_NO_BODY;
}

static inline void buffer_clear(buffer *self, heap *source) {
    if (self->memory) heap_give(source, self->memory, self->capacity);
    *self = (buffer){0};
}

static inline void buffer_consume(buffer *self, heap *source, size_t size) {
    self->begin += (uint32_t)size;
    if (self->begin == self->end) buffer_clear(self, source);
}

bool buffer_make_room(buffer *self, heap *source, size_t size);

/* Adds `size` bytes, 1 or more, for the caller to fill. NULL if memory runs out, or past 2 GiB. */
static inline char *buffer_extend(buffer *self, heap *source, size_t size) {
    if (size > self->capacity - self->end && !buffer_make_room(self, source, size)) return NULL;
    self->end += (uint32_t)size;
    return self->memory + self->end - size;
}

static inline bool buffer_append(buffer *self, heap *source, tyd_bytes bytes) {
    if (bytes.size == 0) return true;
    char *room = buffer_extend(self, source, bytes.size);
    if (room) memcpy(room, bytes.data, bytes.size);
    return room != NULL;
}

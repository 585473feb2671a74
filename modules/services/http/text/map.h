/* Maps from text to text: those of a decoded message, and those that are gathered for one. */
#pragma once

#include <tickyard/http.h>

#include "text/buffer.h"

enum { HTTP_MAP_MAX = 4096 };

typedef struct {
    const void *entries;
    size_t count;
} http_entries;

#define ENTRIES_OF(message, map) ((http_entries){(message)->map, (message)->n_##map})

/* Zero is empty. */
typedef struct {
    http_buffer texts; /* each key and value, with its zero */
    size_t count;
} http_map;

/* Whether a message can have it as a string: it is UTF-8, with no zero. */
bool http_is_text(tyd_bytes bytes);

/* Gives why it can't be added, or NULL. */
const char *http_map_add(http_map *self, tyd_bytes key, tyd_bytes value);

/* Adds it to a message as the field of that number, with the values of a repeated key joined by
 * commas. False if there was such a key. */
bool http_map_pack(const http_map *self, http_buffer *message, uint32_t number);

void http_map_free(http_map *self);

#define FIELD_NUMBER(descriptor, name) \
    (protobuf_c_message_descriptor_get_field_by_name((descriptor), (name))->id)

/* In a gathered map, what follows a key is its value, and what follows that is the next key. */
static inline const char *http_map_next(const char *text) {
    return text + strlen(text) + 1;
}

/* Gathers keys and values, and packs them. */
#include "text/map.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { KEY_FIELD = 1, VALUE_FIELD };

bool http_is_text(tyd_bytes bytes) {
    for (size_t at = 0; at < bytes.size;) {
        utf8proc_int32_t point;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)bytes.data + at,
                                                 (utf8proc_ssize_t)(bytes.size - at), &point);
        if (size <= 0 || point == 0) return false;
        at += (size_t)size;
    }
    return true;
}

const char *http_map_add(http_map *self, tyd_bytes key, tyd_bytes value) {
    if (self->count == HTTP_MAP_MAX) return "it has over 4,096 values";
    if (!http_is_text(key) || !http_is_text(value))
        return "it has text that is not UTF-8, or a zero byte";
    http_buffer_add(&self->texts, key.data, key.size);
    http_buffer_add(&self->texts, "", 1);
    http_buffer_add(&self->texts, value.data, value.size);
    http_buffer_add(&self->texts, "", 1);
    self->count++;
    return NULL;
}

/* Equal keys stay in the order given. */
static int by_key(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = strcmp(a, b);
    return order ? order : (a > b) - (a < b);
}

/* Gives how many of the keys it has used. */
static size_t pack_entry(const char **keys, size_t count, http_buffer *message, uint32_t number) {
    http_buffer value = {0}, entry = {0};
    size_t used = 0;
    for (; used < count && strcmp(keys[used], keys[0]) == 0; used++)
        http_buffer_print(&value, "%s%s", used ? "," : "", http_map_next(keys[used]));
    http_buffer_add_field(&entry, KEY_FIELD, tyd_text(keys[0]));
    http_buffer_add_field(&entry, VALUE_FIELD, http_buffer_bytes(&value));
    http_buffer_add_field(message, number, http_buffer_bytes(&entry));
    message->has_failed |= value.has_failed || entry.has_failed;
    http_buffer_free(&value);
    http_buffer_free(&entry);
    return used;
}

bool http_map_pack(const http_map *self, http_buffer *message, uint32_t number) {
    const char **keys = self->texts.has_failed ? NULL : calloc(self->count + 1, sizeof *keys);
    if (!keys) return message->has_failed = true;
    for (size_t i = 0; i < self->count; i++)
        keys[i] = i ? http_map_next(http_map_next(keys[i - 1])) : self->texts.data;
    qsort(keys, self->count, sizeof *keys, by_key);
    size_t distinct = 0;
    for (size_t i = 0; i < self->count; distinct++)
        i += pack_entry(keys + i, self->count - i, message, number);
    free(keys);
    return distinct == self->count;
}

void http_map_free(http_map *self) {
    http_buffer_free(&self->texts);
    self->count = 0;
}

/* Reads and writes JSON. */
#include "text/json.h"

#include <utf8proc.h>

#include "text/form.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { DEPTH_MAX = 32, PATH_SIZE_MAX = 255 };
enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SURROGATES = 0x400 };

typedef struct {
    const char *at;
    size_t left;
    http_map *values;
    http_buffer path;
    http_buffer value;
    const char *fault; /* if it is not one of syntax */
} reading;

static bool skip(reading *self, size_t size) {
    self->at += size;
    self->left -= size;
    return true;
}

static bool take(reading *self, const char *word) {
    size_t size = strlen(word);
    return self->left >= size && memcmp(self->at, word, size) == 0 && skip(self, size);
}

static bool take_any(reading *self, const char *choices) {
    return self->left > 0 && *self->at && strchr(choices, *self->at) && skip(self, 1);
}

static bool take_run(reading *self, const char *choices) {
    size_t before = self->left;
    while (take_any(self, choices)) continue;
    return self->left < before;
}

static bool take_after_space(reading *self, const char *word) {
    take_run(self, " \t\r\n");
    return take(self, word);
}

static bool take_number(reading *self) {
    static const char digits[] = "0123456789";
    take(self, "-");
    if (!take(self, "0") && !take_run(self, digits)) return false;
    if (take(self, ".") && !take_run(self, digits)) return false;
    if (!take_any(self, "eE")) return true;
    take_any(self, "+-");
    return take_run(self, digits);
}

/* Of "\uXXXX", or else -1. */
static int32_t take_unit(reading *self) {
    int32_t unit = take(self, "\\u") && self->left >= 4 ? http_hex_read(self->at, 4) : -1;
    if (unit >= 0) skip(self, 4);
    return unit;
}

static bool read_escape(reading *self, http_buffer *text) {
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *name = self->left >= 2 && self->at[1] ? strchr(names, self->at[1]) : NULL;
    if (name) {
        http_buffer_add(text, &meanings[name - names], 1);
        return skip(self, 2);
    }
    int32_t point = take_unit(self);
    if (point >= HIGH_SURROGATES && point < LOW_SURROGATES) {
        int32_t low = take_unit(self) - LOW_SURROGATES;
        if (low < 0 || low >= SURROGATES) return false;
        point = 0x10000 + (point - HIGH_SURROGATES) * SURROGATES + low;
    }
    uint8_t bytes[4];
    http_buffer_add(text, bytes, (size_t)utf8proc_encode_char(point, bytes));
    return point >= 0;
}

/* From after its opening quote. */
static bool read_string(reading *self, http_buffer *text) {
    for (;;) {
        size_t plain = 0;
        while (plain < self->left && (uint8_t)self->at[plain] >= ' ' && self->at[plain] != '"' &&
               self->at[plain] != '\\')
            plain++;
        http_buffer_add(text, self->at, plain);
        skip(self, plain);
        if (take(self, "\"")) return true;
        if (self->left == 0 || *self->at != '\\' || !read_escape(self, text)) return false;
    }
}

static bool read_value(reading *self, int depth);

/* From after the opening bracket. */
static bool read_members(reading *self, int depth, bool is_object) {
    const char *closer = is_object ? "}" : "]";
    size_t outer = self->path.size, index = 0;
    if (take_after_space(self, closer)) return true;
    do {
        http_buffer_add(&self->path, ".", depth > 0);
        if (!is_object) http_buffer_print(&self->path, "%zu", index++);
        if (is_object && !(take_after_space(self, "\"") && read_string(self, &self->path) &&
                           take_after_space(self, ":")))
            return false;
        if (self->path.size > PATH_SIZE_MAX) self->fault = "it has a path of over 255 bytes";
        if (depth == DEPTH_MAX) self->fault = "it nests over 32 deep";
        if (self->fault || !read_value(self, depth + 1)) return false;
        http_buffer_cut(&self->path, outer);
    } while (take_after_space(self, ","));
    return take(self, closer);
}

static bool read_value(reading *self, int depth) {
    if (take_after_space(self, "null")) return true;
    if (take(self, "{")) return read_members(self, depth, true);
    if (take(self, "[")) return read_members(self, depth, false);
    const char *start = self->at;
    http_buffer_cut(&self->value, 0);
    if (take(self, "\"")) {
        if (!read_string(self, &self->value)) return false;
    } else {
        if (!take(self, "true") && !take(self, "false") && !take_number(self)) return false;
        http_buffer_add(&self->value, start, (size_t)(self->at - start));
    }
    self->fault =
        http_map_add(self->values, http_buffer_bytes(&self->path), http_buffer_bytes(&self->value));
    return !self->fault;
}

static reading begin(tyd_bytes json, http_map *values) {
    reading self = {json.data, json.size, .values = values};
    take(&self, BYTE_ORDER_MARK);
    return self;
}

bool http_json_begins(tyd_bytes json) {
    reading self = begin(json, NULL);
    return take_after_space(&self, "{") || take(&self, "[");
}

const char *http_json_read(tyd_bytes json, http_map *values) {
    reading self = begin(json, values);
    bool is_read = read_value(&self, 0);
    take_run(&self, " \t\r\n");
    values->texts.has_failed |= self.path.has_failed || self.value.has_failed;
    http_buffer_free(&self.path);
    http_buffer_free(&self.value);
    if (is_read && self.left == 0) return NULL;
    return self.fault ? self.fault : "it is not valid JSON";
}

static void write_string(const char *text, http_buffer *json) {
    http_buffer_add(json, "\"", 1);
    for (; *text; text++) {
        if ((uint8_t)*text < ' ') {
            http_buffer_print(json, "\\u%04x", *text);
        } else {
            http_buffer_add(json, "\\", *text == '"' || *text == '\\');
            http_buffer_add(json, text, 1);
        }
    }
    http_buffer_add(json, "\"", 1);
}

void http_json_write(http_entries values, http_buffer *json) {
    http_buffer_add(json, "{", 1);
    for (size_t i = 0; i < values.count; i++) {
        const tyd_http_entry *entry = tyd_http_entry_at(values.entries, i);
        http_buffer_add(json, ",", i > 0);
        write_string(entry->key, json);
        http_buffer_add(json, ":", 1);
        write_string(entry->value, json);
    }
    http_buffer_add(json, "}", 1);
}

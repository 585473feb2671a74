/* Reads a text file as any editor may have saved it. */
#include "input/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "base/utf8.h"
#include "must.h"

enum { FILE_MAX_MIB = 64, FILE_MAX = FILE_MAX_MIB << 20, FIRST_READ = 4096 };

typedef struct {
    const char *path;
    problems *faults;
    char *bytes; /* a zero follows the last */
    size_t size;
} text_file;

typedef struct {
    const char *name; /* iconv's */
    const char *mark;
    size_t mark_size;
} encoding;

/* UTF-32LE comes first, as its mark begins with UTF-16LE's. */
static const encoding encodings[] = {
    {"UTF-32LE", "\xff\xfe\0\0", 4},
    {"UTF-32BE", "\0\0\xfe\xff", 4},
    {"UTF-16LE", "\xff\xfe", 2},
    {"UTF-16BE", "\xfe\xff", 2},
};

static place whole(const text_file *self) {
    return (place){self->path, 0};
}

static bool ends_line(const char *at) {
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

static place place_of(const text_file *self, const char *fault) {
    place where = {self->path, 1};
    for (const char *at = self->bytes; at < fault; at++) where.line += ends_line(at);
    return where;
}

/* A pipe has no size to ask for, so this reads until the end, or one byte past the bound. */
static void read_stream(text_file *self, FILE *stream) {
    size_t room = 0;
    while (self->size == room && room <= FILE_MAX) {
        room = MIN(2 * room + FIRST_READ, FILE_MAX + 1);
        self->bytes = must_resize(self->bytes, room + 1);
        self->size += fread(self->bytes + self->size, 1, room - self->size, stream);
        self->bytes[self->size] = '\0';
    }
}

static bool read_bytes(text_file *self) {
    FILE *stream = fopen(self->path, "rbe");
    if (stream) read_stream(self, stream);
    bool is_read = stream && !ferror(stream);
    if (!is_read) {
        problems_add(self->faults, whole(self), "can't read the file: %s", strerror(errno));
    } else if (self->size > FILE_MAX) {
        problems_add(self->faults, whole(self), "the file is over the limit of %d MiB",
                     FILE_MAX_MIB);
    }
    if (stream) fclose(stream);
    return is_read && self->size <= FILE_MAX;
}

static const encoding *marked_encoding(const text_file *self) {
    for (const encoding *each = encodings; each < encodings + COUNT_OF(encodings); each++) {
        if (self->size < each->mark_size) continue;
        if (memcmp(self->bytes, each->mark, each->mark_size) == 0) return each;
    }
    return NULL;
}

static bool convert(text_file *self, const encoding *from) {
    iconv_t converter = iconv_open("UTF-8", from->name);
    if ((intptr_t)converter == -1) {
        problems_add(self->faults, whole(self), "this system can't read %s; save the file as UTF-8",
                     from->name);
        return false;
    }
    size_t room = self->size / 2 * 3; /* two bytes become three at most */
    char *converted = must_allocate(room + 1, 1);
    char *in = self->bytes;
    char *out = converted;
    bool is_valid = iconv(converter, &in, &self->size, &out, &room) != (size_t)-1;
    iconv_close(converter);

    free(self->bytes);
    self->bytes = converted;
    self->size = (size_t)(out - converted);
    if (!is_valid) {
        problems_add(self->faults, place_of(self, out),
                     "this is not valid %s; save the file as UTF-8", from->name);
    }
    return is_valid;
}

static bool check_utf8(const text_file *self) {
    for (const char *at = self->bytes; at < self->bytes + self->size;) {
        uint32_t character;
        size_t size = utf8_decode(at, &character);
        if (size == 0 || character == 0) {
            problems_add(self->faults, place_of(self, at),
                         "the byte 0x%02x is not UTF-8 text; save the file as UTF-8",
                         (unsigned char)*at);
            return false;
        }
        at += size;
    }
    return true;
}

/* Drops byte-order marks from the start, and makes every line end in "\n". */
static void normalise(char *text) {
    const char *in = text;
    while (strncmp(in, "\xef\xbb\xbf", 3) == 0) in += 3;
    for (; *in; in++) {
        if (ends_line(in)) {
            *text++ = '\n';
        } else if (*in != '\r') {
            *text++ = *in;
        }
    }
    *text = '\0';
}

static bool decode(text_file *self) {
    const encoding *marked = marked_encoding(self);
    return (!marked || convert(self, marked)) && check_utf8(self);
}

char *text_file_read(const char *path, problems *faults) {
    text_file file = {.path = path, .faults = faults};
    if (!read_bytes(&file) || !decode(&file)) {
        free(file.bytes);
        return NULL;
    }
    normalise(file.bytes);
    return file.bytes;
}

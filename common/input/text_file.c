/* Reads a text file as any editor may have saved it. */
#include "common/input/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"

#define UTF8_MARK "\xef\xbb\xbf"

enum { FILE_MAX_MIB = 64, FILE_MAX = FILE_MAX_MIB << 20, FIRST_READ = 4096 };

typedef struct {
    const char *path;
    problems *faults;
    char *bytes; /* a zero follows the last */
    size_t size;
    const char *advice; /* for bytes that do not fit */
} text_file;

typedef struct {
    const char *name; /* iconv's */
    const char *mark;
    size_t mark_size;
} encoding;

/* UTF-32LE comes before UTF-16LE, whose mark begins its own. */
static const encoding encodings[] = {
    {DEFAULT_ENCODING, UTF8_MARK, 3}, {"UTF-32LE", "\xff\xfe\0\0", 4},
    {"UTF-32BE", "\0\0\xfe\xff", 4},  {"UTF-16LE", "\xff\xfe", 2},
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

static bool make_room(text_file *self, size_t room) {
    char *grown = realloc(self->bytes, room + 1);
    if (!grown) {
        problems_lack_memory(self->faults, whole(self));
        return false;
    }
    self->bytes = grown;
    return true;
}

/* A pipe has no size to ask for, so this reads until the end, or one byte past the bound. */
static bool read_stream(text_file *self, FILE *stream) {
    for (size_t room = 0; self->size == room && room <= FILE_MAX;) {
        room = MIN(2 * room + FIRST_READ, FILE_MAX + 1);
        if (!make_room(self, room)) return false;
        self->size += fread(self->bytes + self->size, 1, room - self->size, stream);
    }
    return true;
}

static bool read_file(text_file *self) {
    FILE *stream = fopen(self->path, "rbe");
    bool is_read = stream && read_stream(self, stream);
    if (!stream && errno == ENOMEM) {
        problems_lack_memory(self->faults, whole(self));
    } else if (!stream || ferror(stream)) {
        problems_add(self->faults, whole(self), "can't read the file: %s", strerror(errno));
        is_read = false;
    }
    if (stream) fclose(stream);
    return is_read;
}

static bool copy_bytes(text_file *self, tyd_bytes bytes) {
    self->size = MIN(bytes.size, FILE_MAX + 1);
    return make_room(self, self->size) && memcpy(self->bytes, bytes.data, self->size);
}

static bool read_bytes(text_file *self, tyd_bytes given) {
    if (!(given.data ? copy_bytes(self, given) : read_file(self))) return false;
    self->bytes[self->size] = '\0';
    if (self->size > FILE_MAX) {
        problems_add(self->faults, whole(self), "the file is over the limit of %d MiB",
                     FILE_MAX_MIB);
    }
    return self->size <= FILE_MAX;
}

tyd_bytes file_read(text_source source, problems *faults) {
    text_file file = {.path = source.path, .faults = faults};
    if (read_bytes(&file, source.bytes)) return tyd_bytes_of(file.bytes, file.size);
    free(file.bytes);
    return (tyd_bytes){0};
}

bool file_is_archive(tyd_bytes bytes) {
    return bytes.size >= 4 &&
           (memcmp(bytes.data, "PK\3\4", 4) == 0 || memcmp(bytes.data, "\xd0\xcf\x11\xe0", 4) == 0);
}

static const char *marked_encoding(const text_file *self) {
    for (const encoding *each = encodings; each < encodings + COUNT_OF(encodings); each++) {
        if (self->size < each->mark_size) continue;
        if (memcmp(self->bytes, each->mark, each->mark_size) == 0) return each->name;
    }
    return NULL;
}

/* The first byte that is not UTF-8 text, or NULL. */
static const char *first_fault(const text_file *self) {
    for (const char *at = self->bytes; at < self->bytes + self->size;) {
        uint32_t character;
        size_t size = utf8_decode(at, &character);
        if (size == 0 || character == 0) return at;
        at += size;
    }
    return NULL;
}

/* With "//IGNORE", iconv would drop what does not fit. */
static bool open_converter(const char *from, iconv_t *converter, place where, problems *faults) {
    errno = EINVAL;
    if (from[0] && !strchr(from, '/') && (intptr_t)(*converter = iconv_open("UTF-8", from)) != -1)
        return true;
    if (errno == ENOMEM) {
        problems_lack_memory(faults, where);
    } else {
        problems_add(faults, where,
                     "this system has no encoding \"%.80s\"; `iconv --list` gives the names, such "
                     "as CP932 or GB18030",
                     from);
    }
    return false;
}

bool text_check_encoding(const char *name, problems *faults) {
    iconv_t converter;
    if (strcmp(name, DEFAULT_ENCODING) == 0) return true;
    return open_converter(name, &converter, COMMAND_LINE, faults) && iconv_close(converter) == 0;
}

static bool convert(text_file *self, const char *from) {
    iconv_t converter;
    if (!open_converter(from, &converter, whole(self), self->faults)) return false;
    size_t room = 4 * self->size;
    char *converted = problems_need(self->faults, whole(self), calloc(room + 1, 1));
    char *in = self->bytes;
    char *out = converted;
    bool is_valid = out && iconv(converter, &in, &self->size, &out, &room) != (size_t)-1 &&
                    iconv(converter, NULL, NULL, &out, &room) != (size_t)-1;
    iconv_close(converter);
    if (!converted) return false;

    free(self->bytes);
    self->bytes = converted;
    self->size = (size_t)(out - converted);
    if (!is_valid) {
        problems_add(self->faults, place_of(self, out), "this is not valid %s; %s", from,
                     self->advice);
    }
    return is_valid;
}

void text_unify_lines(char *text) {
    for (const char *in = text; *in; in++) {
        if (ends_line(in)) {
            *text++ = '\n';
        } else if (*in != '\r') {
            *text++ = *in;
        }
    }
    *text = '\0';
}

/* Drops byte-order marks from the start, and DOS's mark from the end. */
static void drop_marks(char *text) {
    const char *start = text;
    while (strncmp(start, UTF8_MARK, 3) == 0) start += 3;
    size_t size = strlen(start);
    size -= size > 0 && start[size - 1] == '\x1a';
    memmove(text, start, size);
    text[size] = '\0';
}

static bool decode(text_file *self, text_source source) {
    if (file_is_archive(tyd_bytes_of(self->bytes, self->size))) {
        problems_add(self->faults, whole(self), "this is a workbook or an archive, not text");
        return false;
    }
    const char *from = marked_encoding(self);
    self->advice = !from && source.encoding
                       ? "save the file as UTF-8, or name its encoding with the setting "
                         "\"encoding\" of the module game, or with --encoding"
                       : "save the file as UTF-8";
    if (!from) from = source.encoding ? source.encoding : DEFAULT_ENCODING;
    if (strcmp(from, DEFAULT_ENCODING) != 0 && !convert(self, from)) return false;
    const char *fault = first_fault(self);
    if (fault) {
        problems_add(self->faults, place_of(self, fault), "the byte 0x%02x is not %s text; %s",
                     (unsigned char)*fault, from, self->advice);
    }
    return !fault;
}

char *text_read(text_source source, problems *faults) {
    text_file file = {.path = source.path, .faults = faults};
    if (!read_bytes(&file, source.bytes) || !decode(&file, source)) {
        free(file.bytes);
        return NULL;
    }
    drop_marks(file.bytes);
    text_unify_lines(file.bytes);
    return file.bytes;
}

/* Unpacks parts with libzip and parses them with expat, a piece at a time and within bounds. */
#include "sheet/archive.h"

#include <errno.h>
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "common/check.h"

enum { PARTS_MAX = 16384, DEPTH_MAX = 64, ELEMENT_SIZE = 32, CHUNK = 64 << 10 };

/* Excel keeps 32,767 characters in a cell, and each may take 7 bytes. */
enum { TEXT_MAX = 256 << 10, TAG_MAX = 1 << 20 };

#define DAMAGED "the workbook is damaged, or is not all there yet"

struct part {
    archive *from;
    const char *name;
    part_handlers handlers;
    XML_Parser parser;
    bool has_failed;
    const char **attributes;
    char open[DEPTH_MAX][ELEMENT_SIZE];
    int depth;
    bool is_gathering;
    size_t text_size;
    char text[TEXT_MAX + 1];
};

static place whole(const archive *self) {
    return (place){self->path, 0};
}

static void refuse_size(const archive *self) {
    problems_add(self->faults, whole(self),
                 "the workbook unpacks to more than the limit of %d MiB; split it, or take out "
                 "what is no table",
                 UNPACKED_MAX_MIB);
}

/* libzip may report a lack of memory as any other fault. */
static void refuse_zip(const archive *self, zip_error_t *error) {
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY || errno == ENOMEM) {
        problems_lack_memory(self->faults, whole(self));
    } else {
        problems_add(self->faults, whole(self), DAMAGED ": %s", zip_error_strerror(error));
    }
}

/* By what it says of itself, so nothing is unpacked. */
static bool is_within_bounds(const archive *self) {
    zip_int64_t count = zip_get_num_entries(self->zip, 0);
    if (count > PARTS_MAX) {
        problems_add(self->faults, whole(self), "a workbook may have %d parts at most", PARTS_MAX);
        return false;
    }
    zip_uint64_t left = UNPACKED_MAX;
    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t facts;
        if (zip_stat_index(self->zip, (zip_uint64_t)i, 0, &facts) != 0) continue;
        if (facts.size > left) {
            refuse_size(self);
            return false;
        }
        left -= facts.size;
    }
    return true;
}

bool archive_open(archive *self, tyd_bytes bytes, const char *path, problems *faults) {
    *self = (archive){.path = path, .faults = faults};
    zip_error_t error;
    zip_error_init(&error);
    errno = 0;
    zip_source_t *source = zip_source_buffer_create(bytes.data, bytes.size, 0, &error);
    if (source) self->zip = zip_open_from_source(source, ZIP_RDONLY, &error);
    if (!self->zip) {
        zip_source_free(source);
        refuse_zip(self, &error);
    }
    zip_error_fini(&error);
    return self->zip && is_within_bounds(self);
}

void archive_close(archive *self) {
    if (self->zip) zip_discard(self->zip);
}

bool archive_has(const archive *self, const char *name) {
    return zip_name_locate(self->zip, name, ZIP_FL_NOCASE) >= 0;
}

static void stop(part *self) {
    self->has_failed = true;
    if (self->parser) XML_StopParser(self->parser, XML_FALSE);
}

void part_fail(part *self, const char *format, ...) {
    if (self->has_failed) return;
    cell_place where =
        self->handlers.where ? *self->handlers.where : (cell_place){.file = self->from->path};
    va_list values;
    va_start(values, format);
    place_report(self->from->faults, false, where, NULL, format, values);
    va_end(values);
    stop(self);
}

void *part_need(part *self, void *block) {
    if (!problems_need(self->from->faults, whole(self->from), block)) stop(self);
    return block;
}

span part_keep(part *self, bump_allocator *memory, const char *text) {
    span kept = span_of(text);
    if (kept.size > 0) kept.at = part_need(self, bump_copy(memory, kept.at, kept.size));
    return kept.size > 0 && kept.at ? kept : (span){"", 0};
}

bool part_number(const char *text, size_t max, size_t *number) {
    if (!text[0] || text[strspn(text, "0123456789")]) return false;
    *number = strtoul(text, NULL, 10);
    return *number <= max;
}

static const char *without_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *part_attribute(const part *self, const char *name) {
    for (const char **each = self->attributes; *each; each += 2) {
        if (strcmp(without_prefix(each[0]), name) == 0 && strncmp(each[0], "xmlns", 5) != 0)
            return each[1];
    }
    return "";
}

bool part_is_in(const part *self, const char *parent) {
    return self->depth > 1 && strcmp(self->open[self->depth - 2], parent) == 0;
}

void part_gather(part *self) {
    self->is_gathering = true;
}

char *part_take_text(part *self) {
    self->text[self->text_size] = '\0';
    self->text_size = 0;
    return self->text;
}

static void on_open(void *context, const char *name, const char **attributes) {
    part *self = context;
    if (self->depth == DEPTH_MAX) part_fail(self, DAMAGED ": %.200s nests too deep", self->name);
    if (self->has_failed) return;
    name = without_prefix(name);
    *(char *)mempcpy(self->open[self->depth++], name, strnlen(name, ELEMENT_SIZE - 1)) = '\0';
    self->attributes = attributes;
    self->handlers.on_open(self, self->handlers.context, name);
}

static void on_close(void *context, const char *name) {
    part *self = context;
    if (self->has_failed) return;
    self->is_gathering = false;
    if (self->handlers.on_close)
        self->handlers.on_close(self, self->handlers.context, without_prefix(name));
    self->depth--;
}

static void on_text(void *context, const char *text, int size) {
    part *self = context;
    if (!self->is_gathering) return;
    if (self->text_size + (size_t)size > TEXT_MAX) {
        part_fail(self, "a cell may have %d KiB of text at most", TEXT_MAX >> 10);
        return;
    }
    memcpy(self->text + self->text_size, text, (size_t)size);
    self->text_size += (size_t)size;
}

/* No spreadsheet writes one, and its entities could expand without end. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset) {
    part *self = context;
    part_fail(self, DAMAGED ": %.200s has a document type", self->name);
}

static void refuse_xml(part *self) {
    enum XML_Error error = XML_GetErrorCode(self->parser);
    if (error == XML_ERROR_NO_MEMORY) part_need(self, NULL);
    part_fail(self, DAMAGED ": %.200s: %s", self->name, XML_ErrorString(error));
}

/* An archive may lie about its sizes, so they are counted too. */
static void parse(part *self, zip_file_t *file, zip_uint64_t stated_size) {
    archive *from = self->from;
    zip_int64_t size = 1;
    for (zip_int64_t fed = 0; size > 0 && !self->has_failed;) {
        void *buffer = part_need(self, XML_GetBuffer(self->parser, CHUNK));
        if (!buffer) return;
        if ((size = zip_fread(file, buffer, CHUNK)) < 0) {
            refuse_zip(from, zip_file_get_error(file));
            stop(self);
        } else if ((zip_uint64_t)(fed += size) > stated_size) {
            part_fail(self, DAMAGED ": %.200s unpacks to more than its stated size", self->name);
        } else if (XML_ParseBuffer(self->parser, (int)size, size == 0) != XML_STATUS_OK) {
            refuse_xml(self);
        } else if (size > 0 && fed - XML_GetCurrentByteIndex(self->parser) > TAG_MAX) {
            part_fail(self, DAMAGED ": %.200s has a tag of over 1 MiB", self->name);
        }
    }
}

static void unpack(part *self) {
    archive *from = self->from;
    zip_stat_t facts;
    if (zip_stat(from->zip, self->name, ZIP_FL_NOCASE, &facts) != 0) {
        part_fail(self, DAMAGED ": it lacks the part \"%.200s\"", self->name);
        return;
    }
    if ((from->unpacked += facts.size) > UNPACKED_MAX) {
        refuse_size(from);
        stop(self);
        return;
    }
    errno = 0;
    zip_file_t *file = zip_fopen_index(from->zip, facts.index, 0);
    if (!file) {
        refuse_zip(from, zip_get_error(from->zip));
        stop(self);
        return;
    }
    parse(self, file, facts.size);
    zip_fclose(file);
}

bool archive_read(archive *self, const char *name, part_handlers handlers) {
    part *reading = problems_need(self->faults, whole(self), calloc(1, sizeof *reading));
    if (!reading) return false;
    reading->from = self;
    reading->name = name;
    reading->handlers = handlers;
    if ((reading->parser = part_need(reading, XML_ParserCreate(NULL)))) {
        XML_SetUserData(reading->parser, reading);
        XML_SetElementHandler(reading->parser, on_open, on_close);
        XML_SetCharacterDataHandler(reading->parser, on_text);
        XML_SetStartDoctypeDeclHandler(reading->parser, on_doctype);
        unpack(reading);
        XML_ParserFree(reading->parser);
    }
    bool is_read = !reading->has_failed;
    free(reading);
    return is_read;
}

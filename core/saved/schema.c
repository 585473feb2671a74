/* Compares a build's message with a schema, line by line. */
#include "saved/schema.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/error.h"
#include "saved/fields.h"

enum { PATH_SIZE = (SAVED_DEPTH_MAX + 1) * sizeof ".-2147483648", TYPE_SIZE = 96 };

typedef struct {
    tyd_bytes path;
    tyd_bytes type;
    tyd_bytes name;
} line;

typedef struct {
    tyd_bytes stored;
    const tyd_actor_def *def;
    tyd_writer *merged;
    tyd_error *error;
} merging;

#define SHOWN(bytes) (int)(bytes).size, (const char *)(bytes).data

static bool is_same(tyd_bytes a, tyd_bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static tyd_bytes take_until(tyd_bytes *rest, char mark) {
    const char *start = rest->data, *end = memchr(start, mark, rest->size);
    size_t size = end ? (size_t)(end - start) : rest->size, skipped = size + (end != NULL);
    *rest = tyd_bytes_of(start + skipped, rest->size - skipped);
    return tyd_bytes_of(start, size);
}

static bool next_line(tyd_bytes *rest, line *found) {
    if (rest->size == 0) return false;
    found->name = take_until(rest, '\n');
    found->path = take_until(&found->name, '\t');
    found->type = take_until(&found->name, '\t');
    return true;
}

static tyd_bytes parent_of(tyd_bytes path) {
    const char *dot = memrchr(path.data, '.', path.size);
    return tyd_bytes_of(path.data, dot ? (size_t)(dot + 1 - (const char *)path.data) : 0);
}

static tyd_bytes number_of(tyd_bytes path) {
    size_t skipped = parent_of(path).size;
    return tyd_bytes_of((const char *)path.data + skipped, path.size - skipped);
}

/* With no `now`, to anything. */
static bool is_renamed(const tyd_actor_def *def, tyd_bytes was, const tyd_bytes *now) {
    for (size_t i = 0; i < def->renamed.count; i++) {
        tyd_renaming each = def->renamed.items[i];
        if (is_same(tyd_text(each.was), was) && (!now || is_same(tyd_text(each.now), *now)))
            return true;
    }
    return false;
}

static tyd_status merge_line(const merging *self, const char *owner, line built) {
    line each, predecessor = {0}, namesake = {0};
    bool is_explained = false;
    for (tyd_bytes rest = self->stored; next_line(&rest, &each);) {
        if (!is_same(each.path, built.path)) {
            if (is_same(each.name, built.name) &&
                is_same(parent_of(each.path), parent_of(built.path)))
                namesake = each;
            continue;
        }
        if (!is_same(each.type, built.type))
            return FAIL(self->error, TYD_CONFLICT,
                        "%s.%.*s = %.*s is %.*s, but the store has %.*s %.*s under that number; "
                        "give a field of another type a new number",
                        owner, SHOWN(built.name), SHOWN(number_of(built.path)), SHOWN(built.type),
                        SHOWN(each.type), SHOWN(each.name));
        if (is_same(each.name, built.name)) return TYD_OK;
        predecessor = each;
        is_explained |= is_renamed(self->def, each.name, &built.name);
    }
    if (namesake.path.data && !is_renamed(self->def, built.name, NULL))
        return FAIL(self->error, TYD_CONFLICT,
                    "%s.%.*s has the number %.*s, but the store has it under "
                    "%.*s; give it that number again",
                    owner, SHOWN(built.name), SHOWN(number_of(built.path)),
                    SHOWN(number_of(namesake.path)));
    if (predecessor.path.data && !is_explained)
        return FAIL(self->error, TYD_CONFLICT,
                    "%s.%.*s has the number %.*s, which the store has for %.*s; "
                    "give it a new number, or if only the name has changed, add .renamed = "
                    "TYD_RENAMED({\"%.*s\", \"%.*s\"})",
                    owner, SHOWN(built.name), SHOWN(number_of(built.path)), SHOWN(predecessor.name),
                    SHOWN(predecessor.name), SHOWN(built.name));
    const tyd_bytes words[] = {built.path,     tyd_text("\t"), built.type,
                               tyd_text("\t"), built.name,     tyd_text("\n")};
    for (size_t i = 0; i < COUNT_OF(words); i++) tyd_write_bytes(self->merged, words[i]);
    return TYD_OK;
}

/* What a field that was never set reads as is a part of its meaning. */
static uint64_t default_of(const ProtobufCFieldDescriptor *field) {
    const ProtobufCBinaryData *binary = field->default_value;
    if (!field->default_value) return 0;
    tyd_bytes bytes = field->type == PROTOBUF_C_TYPE_STRING ? tyd_text(field->default_value)
                      : field->type == PROTOBUF_C_TYPE_BYTES
                          ? tyd_bytes_of(binary->data, binary->len)
                          : tyd_bytes_of(field->default_value, field_size(field));
    uint64_t folded = 0;
    while (bytes.size > 0)
        folded = (folded << 8 | folded >> 56) ^ ((const uint8_t *)bytes.data)[--bytes.size];
    return folded;
}

static void write_type(char text[TYPE_SIZE], const ProtobufCFieldDescriptor *field,
                       const nesting *outer) {
    static const char *const names[] = {"int32",    "sint32", "sfixed32", "int64",  "sint64",
                                        "sfixed64", "uint32", "fixed32",  "uint64", "fixed64",
                                        "float",    "double", "bool",     "enum",   "string",
                                        "bytes",    "message"};
    const char *label = field_is_list(field)       ? "repeated "
                        : field_is_in_oneof(field) ? "oneof "
                                                   : "";
    text += sprintf(text, "%s%s", label, names[field->type]);
    unsigned steps =
        field->type == PROTOBUF_C_TYPE_MESSAGE ? nesting_find(outer, field->descriptor) : 0;
    if (steps) sprintf(text, " (that of %u out)", steps);
    if (default_of(field)) sprintf(text, " (default 0x%" PRIx64 ")", default_of(field));
}

static tyd_status merge_enum(const merging *self, const ProtobufCEnumDescriptor *values,
                             const char *outer) {
    for (unsigned i = 0; i < values->n_values; i++) {
        char path[PATH_SIZE + sizeof ".-2147483648"];
        snprintf(path, sizeof path, "%s.%d", outer, values->values[i].value);
        TYD_TRY(merge_line(
            self, values->short_name,
            (line){tyd_text(path), tyd_text("value"), tyd_text(values->values[i].name)}));
    }
    return TYD_OK;
}

static tyd_status merge_message(const merging *self, const nesting *place, const char *outer) {
    FOR_EACH_FIELD(place->message) {
        char path[PATH_SIZE], type[TYPE_SIZE];
        snprintf(path, sizeof path, "%s%s%u", outer, outer[0] ? "." : "", field->id);
        write_type(type, field, place);
        TYD_TRY(merge_line(self, place->message->short_name,
                           (line){tyd_text(path), tyd_text(type), tyd_text(field->name)}));
        if (field->type == PROTOBUF_C_TYPE_ENUM) TYD_TRY(merge_enum(self, field->descriptor, path));
        if (field->type == PROTOBUF_C_TYPE_MESSAGE && !nesting_find(place, field->descriptor))
            TYD_TRY(merge_message(self, &(nesting){field->descriptor, place}, path));
    }
    return TYD_OK;
}

tyd_status schema_merge(tyd_bytes stored, const tyd_actor_def *def, tyd_writer *merged,
                        tyd_error *error) {
    tyd_write_bytes(merged, stored);
    if (def->saved)
        return merge_message(&(merging){stored, def, merged, error}, &(nesting){def->saved, NULL},
                             "");
    return stored.size == 0
               ? TYD_OK
               : FAIL(error, TYD_CONFLICT, "the store has fields of it, but it has no `saved`");
}

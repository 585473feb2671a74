/* Reads a body, fills its gaps, and checks its maps. */
#include "typed/decode.h"

#include <stdlib.h>

#include "saved/fields.h"

/* The memory that empty messages may take, for any body and for each of its bytes. */
enum { FILL_MIN = 256 << 10, FILL_PER_BYTE = 256 };

typedef struct lineage {
    const ProtobufCMessageDescriptor *descriptor;
    const struct lineage *outer;
} lineage;

static bool is_among(const lineage *self, const ProtobufCMessageDescriptor *descriptor) {
    while (self && self->descriptor != descriptor) self = self->outer;
    return self != NULL;
}

typedef struct {
    struct scratch *memory;
    size_t fill_left;
    message_fault *fault;
} completion;

/* Each of these is false if memory runs out, or with a fault. */

static bool complete(completion *self, ProtobufCMessage *message, const lineage *outer);

/* A list ends by itself, so its items begin a lineage afresh. */
static bool complete_nested(completion *self, ProtobufCMessage **nested,
                            const ProtobufCFieldDescriptor *field, const lineage *own) {
    const ProtobufCMessageDescriptor *kind = field->descriptor;
    if (*nested) return complete(self, *nested, field_is_list(field) ? NULL : own);
    if (is_among(own, kind)) return true;
    if (kind->sizeof_message > self->fill_left) {
        *self->fault = (message_fault){"is one of too many messages that are left out",
                                       own->descriptor, field};
        return false;
    }
    self->fill_left -= kind->sizeof_message;
    return (*nested = message_new(self->memory, kind)) && complete(self, *nested, own);
}

/* protobuf-c makes a map a list of these, and has no mark for it. */
static bool is_map_entry(const ProtobufCMessageDescriptor *kind) {
    if (kind->n_fields != 2 || !kind->name || strcmp(kind->fields[0].name, "key") != 0)
        return false;
    size_t size = strlen(kind->name);
    return size > strlen("Entry") && strcmp(kind->name + size - strlen("Entry"), "Entry") == 0;
}

static int entry_by_key(const void *left, const void *right) {
    ProtobufCMessage *a = *(ProtobufCMessage *const *)left, *b = *(ProtobufCMessage *const *)right;
    const ProtobufCFieldDescriptor *key = a->descriptor->fields;
    if (key->type == PROTOBUF_C_TYPE_STRING)
        return strcmp(*(char **)field_value(a, key), *(char **)field_value(b, key));
    return memcmp(field_value(a, key), field_value(b, key), field_size(key));
}

static bool check_keys(completion *self, void *const *entries, size_t count, message_fault fault) {
    void **sorted = scratch_take(self->memory, count * sizeof *sorted);
    if (!sorted) return false;
    qsort(memcpy(sorted, entries, count * sizeof *sorted), count, sizeof *sorted, entry_by_key);
    for (size_t i = 1; i < count; i++) {
        if (entry_by_key(&sorted[i - 1], &sorted[i]) != 0) continue;
        *self->fault = fault;
        return false;
    }
    return true;
}

static bool complete(completion *self, ProtobufCMessage *message, const lineage *outer) {
    const lineage own = {message->descriptor, outer};
    FOR_EACH_FIELD(message->descriptor) {
        if (field->type < PROTOBUF_C_TYPE_STRING) continue;
        void **values = field_value(message, field);
        if (field->type == PROTOBUF_C_TYPE_STRING && !field_is_list(field) && !*values &&
            (!field_is_in_oneof(field) || field_is_alone(own.descriptor, field)))
            *values = (void *)protobuf_c_empty_string;
        if (field->type != PROTOBUF_C_TYPE_MESSAGE) continue;
        size_t count = field_count(message, field);
        if (field_is_list(field)) values = *values;
        for (size_t i = 0; i < count; i++) {
            if (!complete_nested(self, (ProtobufCMessage **)&values[i], field, &own)) return false;
        }
        if (count > 1 && is_map_entry(field->descriptor) &&
            !check_keys(self, values, count,
                        (message_fault){"has a key twice", own.descriptor, field}))
            return false;
    }
    return true;
}

ProtobufCMessage *message_decode(struct scratch *memory,
                                 const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                                 bool is_from_stranger, message_fault *fault) {
    ProtobufCMessage *message = message_read(memory, descriptor, body, is_from_stranger, fault);
    completion gaps = {memory, FILL_MIN + FILL_PER_BYTE * body.size, fault};
    return message && complete(&gaps, message, NULL) ? message : NULL;
}

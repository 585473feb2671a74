/* Lays out messages, and fills in protobuf-c's tables. */
#include "schema/descriptors.h"

#include <stdlib.h>
#include <string.h>

#include "common/check.h"

enum { LABEL_REQUIRED = 2, LABEL_REPEATED = 3, TYPE_GROUP = 10 };

/* By their numbers in descriptor.proto. */
static const ProtobufCType types[] = {
    [1] = PROTOBUF_C_TYPE_DOUBLE, PROTOBUF_C_TYPE_FLOAT,
    PROTOBUF_C_TYPE_INT64,        PROTOBUF_C_TYPE_UINT64,
    PROTOBUF_C_TYPE_INT32,        PROTOBUF_C_TYPE_FIXED64,
    PROTOBUF_C_TYPE_FIXED32,      PROTOBUF_C_TYPE_BOOL,
    PROTOBUF_C_TYPE_STRING,       [TYPE_GROUP + 1] = PROTOBUF_C_TYPE_MESSAGE,
    PROTOBUF_C_TYPE_BYTES,        PROTOBUF_C_TYPE_UINT32,
    PROTOBUF_C_TYPE_ENUM,         PROTOBUF_C_TYPE_SFIXED32,
    PROTOBUF_C_TYPE_SFIXED64,     PROTOBUF_C_TYPE_SINT32,
    PROTOBUF_C_TYPE_SINT64};

/* Each field has one of these, and so has each oneof. */
typedef struct {
    size_t quantifier;
    ProtobufCBinaryData value; /* the largest kind */
} slot;

/* A range for each number, and one that ends them. `numbers` are ints, `stride` bytes apart. */
static ProtobufCIntRange *ranges_of(schema *all, const void *numbers, size_t stride, size_t count) {
    ProtobufCIntRange *ranges = schema_take(all, count + 1, sizeof *ranges);
    for (size_t i = 0; i <= count; i++) {
        ranges[i].orig_index = (unsigned)i;
        if (i < count)
            memcpy(&ranges[i].start_value, (const char *)numbers + i * stride, sizeof(int));
    }
    return ranges;
}

static int value_by_number(const void *left, const void *right) {
    const ProtobufCEnumValue *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static int value_by_name(const void *left, const void *right) {
    return strcmp(((const ProtobufCEnumValueIndex *)left)->name,
                  ((const ProtobufCEnumValueIndex *)right)->name);
}

static void describe_enum(schema *all, const schema_type *type, ProtobufCEnumDescriptor *self) {
    size_t count = type->enumeration->n_values;
    ProtobufCEnumValue *values = schema_take(all, count, sizeof *values);
    ProtobufCEnumValueIndex *names = schema_take(all, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        const Pb__EnumValue *each = type->enumeration->values[i];
        values[i] = (ProtobufCEnumValue){each->name, .value = each->number};
    }
    qsort(values, count, sizeof *values, value_by_number);
    for (size_t i = 0; i < count; i++)
        names[i] = (ProtobufCEnumValueIndex){values[i].name, (unsigned)i};
    qsort(names, count, sizeof *names, value_by_name);
    *self = (ProtobufCEnumDescriptor){
        PROTOBUF_C__ENUM_DESCRIPTOR_MAGIC,
        type->path,
        type->enumeration->name,
        .n_values = (unsigned)count,
        .values = values,
        .n_value_names = (unsigned)count,
        .values_by_name = names,
        .n_value_ranges = (unsigned)count,
        .value_ranges = ranges_of(all, (char *)values + offsetof(ProtobufCEnumValue, value),
                                  sizeof *values, count)};
}

/* False for one that protobuf-c has no form for, which is then an unknown field. */
static bool describe_field(const schema *all, const void **descriptors, const schema_type *owner,
                           size_t index, ProtobufCFieldDescriptor *self) {
    const Pb__Field *field = owner->message->fields[index];
    if (field->type == 0 || field->type == TYPE_GROUP || field->type >= COUNT_OF(types))
        return false;
    bool is_proto3 = strcmp(owner->file->syntax, "proto3") == 0;
    bool is_in_oneof = field->has_oneof && field->oneof < owner->message->n_oneofs;
    size_t start = sizeof(ProtobufCMessage) +
                   (is_in_oneof ? owner->message->n_fields + field->oneof : index) * sizeof(slot);
    *self =
        (ProtobufCFieldDescriptor){field->name,
                                   field->number,
                                   is_proto3 ? PROTOBUF_C_LABEL_NONE : PROTOBUF_C_LABEL_OPTIONAL,
                                   types[field->type],
                                   (unsigned)start,
                                   .offset = (unsigned)(start + offsetof(slot, value))};
    if (is_in_oneof) {
        self->flags = PROTOBUF_C_FIELD_FLAG_ONEOF;
    } else if (field->label == LABEL_REPEATED) {
        self->label = PROTOBUF_C_LABEL_REPEATED;
        if (is_proto3 && self->type < PROTOBUF_C_TYPE_STRING)
            self->flags = PROTOBUF_C_FIELD_FLAG_PACKED;
    } else if (field->label == LABEL_REQUIRED) {
        self->label = PROTOBUF_C_LABEL_REQUIRED;
    } else if (is_proto3 && self->type == PROTOBUF_C_TYPE_STRING) {
        self->default_value = protobuf_c_empty_string;
    }
    if (self->type != PROTOBUF_C_TYPE_MESSAGE && self->type != PROTOBUF_C_TYPE_ENUM) return true;
    const schema_type *type = schema_find_type(all, field->type_name);
    if (type) self->descriptor = descriptors[type - all->types];
    return type && (type->message != NULL) == (self->type == PROTOBUF_C_TYPE_MESSAGE);
}

static int field_by_number(const void *left, const void *right) {
    const ProtobufCFieldDescriptor *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static int field_by_name(const void *left, const void *right, void *context) {
    const ProtobufCFieldDescriptor *fields = context;
    return strcmp(fields[*(const unsigned *)left].name, fields[*(const unsigned *)right].name);
}

static void describe_message(schema *all, const void **descriptors, const schema_type *type,
                             ProtobufCMessageDescriptor *self) {
    const Pb__Message *message = type->message;
    ProtobufCFieldDescriptor *fields = schema_take(all, message->n_fields, sizeof *fields);
    unsigned count = 0, *names = schema_take(all, message->n_fields, sizeof *names);
    for (size_t i = 0; i < message->n_fields; i++) {
        names[i] = (unsigned)i;
        count += describe_field(all, descriptors, type, i, &fields[count]);
    }
    qsort(fields, count, sizeof *fields, field_by_number);
    qsort_r(names, count, sizeof *names, field_by_name, fields);
    *self = (ProtobufCMessageDescriptor){
        PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,
        type->path,
        message->name,
        .sizeof_message =
            sizeof(ProtobufCMessage) + (message->n_fields + message->n_oneofs) * sizeof(slot),
        .n_fields = count,
        .fields = fields,
        .fields_sorted_by_name = names,
        .n_field_ranges = count,
        .field_ranges = ranges_of(all, (char *)fields + offsetof(ProtobufCFieldDescriptor, id),
                                  sizeof *fields, count)};
    if (message->options && message->options->is_map_entry) self->reserved1 = self;
}

const void **descriptors_make(schema *all) {
    const void **descriptors = schema_take(all, all->type_count, sizeof *descriptors);
    for (size_t i = 0; i < all->type_count; i++)
        descriptors[i] = schema_take(
            all, 1, MAX(sizeof(ProtobufCMessageDescriptor), sizeof(ProtobufCEnumDescriptor)));
    for (size_t i = 0; i < all->type_count; i++) {
        if (all->types[i].message) {
            describe_message(all, descriptors, &all->types[i], (void *)descriptors[i]);
        } else {
            describe_enum(all, &all->types[i], (void *)descriptors[i]);
        }
    }
    return descriptors;
}

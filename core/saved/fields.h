/* Reaches a message's fields by their descriptors. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <string.h>

enum { MESSAGE_DEPTH_MAX = 32 };

/* To this, every field is unknown. */
static inline const ProtobufCMessageDescriptor *descriptor_of_no_fields(void) {
    static const ProtobufCMessageDescriptor descriptor = {
        PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC, "Empty", .sizeof_message = sizeof(ProtobufCMessage)};
    return &descriptor;
}

/* Declares `field`, for each of a descriptor's. With none, the array is null. */
#define FOR_EACH_FIELD(descriptor)                                     \
    for (const ProtobufCFieldDescriptor *field = (descriptor)->fields; \
         field && field < (descriptor)->fields + (descriptor)->n_fields; field++)

static inline void *field_value(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    return (char *)message + field->offset;
}

/* `message` is zeroed. A descriptor that was made at run time has no function for this. */
static inline void message_init(const ProtobufCMessageDescriptor *descriptor,
                                ProtobufCMessage *message) {
    if (descriptor->message_init) {
        descriptor->message_init(message);
        return;
    }
    message->descriptor = descriptor;
    FOR_EACH_FIELD(descriptor) {
        if (field->type == PROTOBUF_C_TYPE_STRING && field->default_value)
            *(const void **)field_value(message, field) = field->default_value;
    }
}

/* A list's count, a oneof's case, or whether an optional field is set. */
static inline void *field_quantifier(ProtobufCMessage *message,
                                     const ProtobufCFieldDescriptor *field) {
    return (char *)message + field->quantifier_offset;
}

static inline bool field_is_list(const ProtobufCFieldDescriptor *field) {
    return field->label == PROTOBUF_C_LABEL_REPEATED;
}

static inline bool field_is_in_oneof(const ProtobufCFieldDescriptor *field) {
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

/* How many values it has: a list's items, none for a oneof's other members, or else one. */
static inline size_t field_count(const ProtobufCMessage *message,
                                 const ProtobufCFieldDescriptor *field) {
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field_is_list(field)) return *(const size_t *)quantifier;
    return !field_is_in_oneof(field) || *(const uint32_t *)quantifier == field->id;
}

/* Of one value, or of a list's item. */
static inline size_t field_size(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE: return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE: return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES: return sizeof(ProtobufCBinaryData);
    default: return sizeof(uint32_t);
    }
}

/* For a oneof's member: whether it is the only one, as an `optional` field of proto3 is. */
static inline bool field_is_alone(const ProtobufCMessageDescriptor *descriptor,
                                  const ProtobufCFieldDescriptor *member) {
    FOR_EACH_FIELD(descriptor) {
        if (field != member && field->quantifier_offset == member->quantifier_offset) return false;
    }
    return true;
}

/* Whether it has a `has_` beside it, as proto2's optional numbers and bytes do. */
static inline bool field_has_flag(const ProtobufCFieldDescriptor *field) {
    return field->label == PROTOBUF_C_LABEL_OPTIONAL && !field_is_in_oneof(field) &&
           field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE;
}

/* Whether it has been given a value that protobuf-c would leave out, for want of its oneof's case
 * or its `has_`. */
static inline bool field_lacks_mark(const ProtobufCMessage *message,
                                    const ProtobufCFieldDescriptor *field) {
    static const ProtobufCBinaryData zero;
    const void *value = (const char *)message + field->offset;
    if ((!field_is_in_oneof(field) && !field_has_flag(field)) ||
        *(const uint32_t *)((const char *)message + field->quantifier_offset) != 0)
        return false;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return *(char *const *)value && *(char *const *)value != protobuf_c_empty_string;
    const void *usual =
        field_has_flag(field) && field->default_value ? field->default_value : &zero;
    return memcmp(value, usual, field_size(field)) != 0;
}

/* Walks the encoding of a message once, by its descriptor. */
#include "typed/read.h"

#include <endian.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"
#include "saved/fields.h"

enum { VARINT_BITS = 70, NUMBER_MAX = (1 << 29) - 1 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

typedef struct {
    struct scratch *memory;
    bool is_from_stranger;
    message_fault *fault;
} reading;

/* The cause that is no fault of the body's. */
static const char no_memory[] = "";

ProtobufCMessage *message_new(struct scratch *memory,
                              const ProtobufCMessageDescriptor *descriptor) {
    ProtobufCMessage *made = scratch_take(memory, descriptor->sizeof_message);
    if (made) message_init(descriptor, made);
    return made;
}

static ALWAYS_INLINE bool read_varint(cursor *self, uint64_t *value) {
    if (LIKELY(self->at < self->end && *self->at < 0x80)) {
        *value = *self->at++;
        return true;
    }
    *value = 0;
    for (unsigned shift = 0; shift < VARINT_BITS && self->at < self->end; shift += 7) {
        uint8_t byte = *self->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

static ALWAYS_INLINE bool read_fixed(cursor *self, size_t size, uint64_t *value) {
    if (size > (size_t)(self->end - self->at)) return false;
    uint64_t bits = 0;
    memcpy(&bits, self->at, size);
    *value = le64toh(bits);
    self->at += size;
    return true;
}

/* Of a value that has a length, it reads only that. */
static ALWAYS_INLINE bool read_value(cursor *self, unsigned wire_type, uint64_t *value) {
    switch (wire_type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT: return read_varint(self, value);
    case PROTOBUF_C_WIRE_TYPE_32BIT: return read_fixed(self, sizeof(uint32_t), value);
    case PROTOBUF_C_WIRE_TYPE_64BIT: return read_fixed(self, sizeof(uint64_t), value);
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        return read_varint(self, value) && *value <= (size_t)(self->end - self->at);
    default: return false;
    }
}

static ALWAYS_INLINE unsigned wire_type_of(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_SFIXED32:
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_FLOAT: return PROTOBUF_C_WIRE_TYPE_32BIT;
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE: return PROTOBUF_C_WIRE_TYPE_64BIT;
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE: return PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    default: return PROTOBUF_C_WIRE_TYPE_VARINT;
    }
}

/* Where a field's next value goes. A list is full at each power of two. NULL if memory runs out. */
static ALWAYS_INLINE void *place_for(reading *self, ProtobufCMessage *message,
                                     const ProtobufCFieldDescriptor *field) {
    void *value = field_value(message, field), *quantifier = field_quantifier(message, field);
    if (LIKELY(!field->quantifier_offset)) return value;
    if (!field_is_list(field)) {
        *(uint32_t *)quantifier = field_is_in_oneof(field) ? field->id : true;
        return value;
    }
    char **items = value;
    size_t *count = quantifier, size = field_size(field);
    if ((*count & (*count - 1)) == 0) {
        char *larger = scratch_take(self->memory, MAX(2 * *count, 1) * size);
        if (!larger) return NULL;
        *items = *count ? memcpy(larger, *items, *count * size) : larger;
    }
    return *items + (*count)++ * size;
}

/* Each of these returns a cause, or NULL. */

static ALWAYS_INLINE const char *take_number(reading *self, ProtobufCMessage *message,
                                             const ProtobufCFieldDescriptor *field,
                                             uint64_t value) {
    bool is_finite = true;
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT: is_finite = (value >> 23 & 0xff) != 0xff; break;
    case PROTOBUF_C_TYPE_DOUBLE: is_finite = (value >> 52 & 0x7ff) != 0x7ff; break;
    case PROTOBUF_C_TYPE_BOOL: value = value != 0; break;
    case PROTOBUF_C_TYPE_SINT32: value = (uint32_t)value >> 1 ^ -(value & 1); break;
    case PROTOBUF_C_TYPE_SINT64: value = value >> 1 ^ -(value & 1); break;
    case PROTOBUF_C_TYPE_ENUM:
        if (self->is_from_stranger &&
            !protobuf_c_enum_descriptor_get_value(field->descriptor, (int)value))
            return "has a value that its enum lacks";
        break;
    default: break;
    }
    if (!is_finite && self->is_from_stranger) return "is not a finite number";
    void *place = place_for(self, message, field);
    if (!place) return no_memory;
    if (field_size(field) == sizeof value) {
        memcpy(place, &value, sizeof value);
    } else {
        memcpy(place, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
    }
    return NULL;
}

static const char *take_packed(reading *self, ProtobufCMessage *message,
                               const ProtobufCFieldDescriptor *field, cursor items) {
    const char *cause = NULL;
    for (uint64_t value; items.at < items.end && !cause;) {
        cause = read_value(&items, wire_type_of(field), &value)
                    ? take_number(self, message, field, value)
                    : "is cut short";
    }
    return cause;
}

static const char *take_text_or_bytes(reading *self, ProtobufCMessage *message,
                                      const ProtobufCFieldDescriptor *field, cursor content) {
    size_t size = (size_t)(content.end - content.at);
    bool is_text = field->type == PROTOBUF_C_TYPE_STRING;
    if (is_text && !utf8_is_text(content.at, size)) return "is not UTF-8, or has a zero byte";
    uint8_t *copy = scratch_take(self->memory, size + 1);
    void *place = copy ? place_for(self, message, field) : NULL;
    if (!place) return no_memory;
    memcpy(copy, content.at, size);
    if (is_text) {
        *(char **)place = (char *)copy;
    } else {
        *(ProtobufCBinaryData *)place = (ProtobufCBinaryData){size, copy};
    }
    return NULL;
}

static const char *take_fields(reading *self, ProtobufCMessage *message, cursor bytes,
                               unsigned depth);

/* No encoder writes a single message twice. */
static const char *take_nested(reading *self, ProtobufCMessage *message,
                               const ProtobufCFieldDescriptor *field, cursor content,
                               unsigned depth) {
    if (depth == MESSAGE_DEPTH_MAX) return "nests over 32 deep";
    if (!field_is_list(field) && field_count(message, field) > 0 &&
        *(void **)field_value(message, field))
        return "comes twice";
    ProtobufCMessage *nested = message_new(self->memory, field->descriptor);
    ProtobufCMessage **place = nested ? place_for(self, message, field) : NULL;
    return place ? take_fields(self, *place = nested, content, depth + 1) : no_memory;
}

static const char *take_content(reading *self, ProtobufCMessage *message,
                                const ProtobufCFieldDescriptor *field, cursor content,
                                unsigned depth) {
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return take_nested(self, message, field, content, depth);
    if (field->type >= PROTOBUF_C_TYPE_STRING)
        return take_text_or_bytes(self, message, field, content);
    return field_is_list(field) ? take_packed(self, message, field, content) : "has the wrong type";
}

/* Fields are mostly numbered from 1 with no gap. */
static const ProtobufCFieldDescriptor *find_field(const ProtobufCMessageDescriptor *descriptor,
                                                  uint32_t number) {
    if (number <= descriptor->n_fields && descriptor->fields[number - 1].id == number)
        return &descriptor->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(descriptor, number);
}

static const char *take_fields(reading *self, ProtobufCMessage *message, cursor bytes,
                               unsigned depth) {
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    const ProtobufCFieldDescriptor *field = NULL;
    const char *cause = NULL;
    while (bytes.at < bytes.end && !cause) {
        uint64_t tag, value;
        if (!read_varint(&bytes, &tag) || tag >> 3 == 0 || tag >> 3 > NUMBER_MAX ||
            !read_value(&bytes, tag & 7, &value)) {
            field = NULL;
            cause = "is cut short, or is no Protocol Buffers message";
            break;
        }
        bool has_length = (tag & 7) == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
        cursor content = {bytes.at, bytes.at + (has_length ? value : 0)};
        bytes.at = content.end;
        if (!(field = find_field(descriptor, (uint32_t)(tag >> 3)))) continue;
        if (has_length) {
            cause = take_content(self, message, field, content, depth);
        } else {
            cause = (tag & 7) == wire_type_of(field) ? take_number(self, message, field, value)
                                                     : "has the wrong type";
        }
    }
    if (cause && cause != no_memory && !self->fault->cause)
        *self->fault = (message_fault){cause, descriptor, field};
    return cause;
}

ProtobufCMessage *message_read(struct scratch *memory, const ProtobufCMessageDescriptor *descriptor,
                               tyd_bytes body, bool is_from_stranger, message_fault *fault) {
    fault->cause = NULL;
    ProtobufCMessage *message = message_new(memory, descriptor);
    if (!message || body.size == 0) return message;
    const uint8_t *start = body.data;
    reading state = {memory, is_from_stranger, fault};
    return take_fields(&state, message, (cursor){start, start + body.size}, 1) ? NULL : message;
}

/* Walks the encoding of a message once, by its descriptor. */
#include "typed/wire_check.h"

#include <endian.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"
#include "saved/fields.h"

enum { VARINT_BITS = 70, NUMBER_MAX = (1 << 29) - 1, TRACKED_WORDS = 16 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

typedef struct {
    bool is_from_stranger;
    message_fault fault;
} checking;

static ALWAYS_INLINE bool read_varint(cursor *self, uint64_t *value) {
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

/* Each of these returns a cause, or NULL. */

static ALWAYS_INLINE const char *
check_number(const checking *self, const ProtobufCFieldDescriptor *field, uint64_t value) {
    if (!self->is_from_stranger) return NULL;
    if ((field->type == PROTOBUF_C_TYPE_FLOAT && (value >> 23 & 0xff) == 0xff) ||
        (field->type == PROTOBUF_C_TYPE_DOUBLE && (value >> 52 & 0x7ff) == 0x7ff))
        return "is not a finite number";
    bool is_unknown = field->type == PROTOBUF_C_TYPE_ENUM &&
                      !protobuf_c_enum_descriptor_get_value(field->descriptor, (int)value);
    return is_unknown ? "has a value that its enum lacks" : NULL;
}

static const char *check_packed(const checking *self, const ProtobufCFieldDescriptor *field,
                                cursor items) {
    const char *cause = NULL;
    for (uint64_t value; items.at < items.end && !cause;) {
        cause = read_value(&items, wire_type_of(field), &value) ? check_number(self, field, value)
                                                                : "is cut short";
    }
    return cause;
}

static const char *check_message(checking *self, const ProtobufCMessageDescriptor *descriptor,
                                 cursor bytes, unsigned depth);

static const char *check_content(checking *self, const ProtobufCFieldDescriptor *field,
                                 cursor content, unsigned depth) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_BYTES: return NULL;
    case PROTOBUF_C_TYPE_STRING:
        return utf8_is_text(content.at, (size_t)(content.end - content.at))
                   ? NULL
                   : "is not UTF-8, or has a zero byte";
    case PROTOBUF_C_TYPE_MESSAGE:
        return depth == MESSAGE_DEPTH_MAX
                   ? "nests over 32 deep"
                   : check_message(self, field->descriptor, content, depth + 1);
    default:
        return field_is_list(field) ? check_packed(self, field, content) : "has the wrong type";
    }
}

/* Fields are mostly numbered from 1 with no gap. */
static const ProtobufCFieldDescriptor *find_field(const ProtobufCMessageDescriptor *descriptor,
                                                  uint32_t number) {
    if (number <= descriptor->n_fields && descriptor->fields[number - 1].id == number)
        return &descriptor->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(descriptor, number);
}

/* No encoder writes a single message twice. Fields 1,024 apart share a bit. */
static bool is_repeat(uint64_t seen[TRACKED_WORDS], size_t index) {
    uint64_t *word = &seen[index / 64 % TRACKED_WORDS], bit = UINT64_C(1) << index % 64;
    bool was_seen = *word & bit;
    *word |= bit;
    return was_seen;
}

static const char *check_message(checking *self, const ProtobufCMessageDescriptor *descriptor,
                                 cursor bytes, unsigned depth) {
    uint64_t seen[TRACKED_WORDS];
    seen[0] = 0;
    if (descriptor->n_fields > 64) memset(seen, 0, sizeof seen);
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
        if (field->type == PROTOBUF_C_TYPE_MESSAGE && !field_is_list(field) &&
            is_repeat(seen, (size_t)(field - descriptor->fields))) {
            cause = "comes twice";
        } else if (has_length) {
            cause = check_content(self, field, content, depth);
        } else {
            cause = (tag & 7) == wire_type_of(field) ? check_number(self, field, value)
                                                     : "has the wrong type";
        }
    }
    if (cause && !self->fault.cause) self->fault = (message_fault){cause, descriptor, field};
    return cause;
}

message_fault wire_check(const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                         bool is_from_stranger) {
    checking state = {.is_from_stranger = is_from_stranger};
    const uint8_t *start = body.data;
    if (body.size > 0) check_message(&state, descriptor, (cursor){start, start + body.size}, 1);
    return state.fault;
}

/* Messages as Lua tables, straight from and to Protocol Buffers' wire format. */
#pragma once

#include "saved/fields.h"
#include "schema/descriptors.h"
#include "vm/vm.h"

enum { WIRE_VARINT, WIRE_64, WIRE_BYTES, WIRE_32 = 5, WIRE_TYPE_BITS = 3 };

static inline unsigned wire_type_of(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_SFIXED32:
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_FLOAT: return WIRE_32;
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE: return WIRE_64;
    default: return field->type >= PROTOBUF_C_TYPE_STRING ? WIRE_BYTES : WIRE_VARINT;
    }
}

static inline bool field_is_map(const ProtobufCFieldDescriptor *field) {
    return field->type == PROTOBUF_C_TYPE_MESSAGE && descriptor_is_map_entry(field->descriptor);
}

/* Whether it is nil, and not zero, when it has been left out. */
static inline bool field_may_be_nil(const ProtobufCFieldDescriptor *field) {
    return field_is_in_oneof(field) || field->label == PROTOBUF_C_LABEL_OPTIONAL;
}

/* For saved state, `parts` below is the absolute index of a table, and otherwise 0. It has each
 * table that was decoded, with true, or with the bytes of the fields that its schema lacks. */

/* The messages that enclose one, innermost first. A list's item has none, since a list ends by
 * itself. */
typedef struct codec_lineage {
    const ProtobufCMessageDescriptor *descriptor;
    const struct codec_lineage *outer;
} codec_lineage;

/* Whether the field reads as an empty message when it is left out. It goes by name, since a
 * descriptor may be a copy that has only some of the fields. */
static inline bool codec_fills_in(const codec_lineage *self,
                                  const ProtobufCFieldDescriptor *field) {
    const ProtobufCMessageDescriptor *nested = field->descriptor;
    while (self && self->descriptor->name != nested->name) self = self->outer;
    return !self && !field_may_be_nil(field);
}

/* Pushes a table that has every field, or raises an error. */
void codec_decode(lua_State *L, const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                  int parts);

/* It raises an error if there is none. */
const ProtobufCFieldDescriptor *
codec_find_field(lua_State *L, const ProtobufCMessageDescriptor *descriptor, const char *name);

/* Zero is empty. Its owner frees `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t room;
} codec_buffer;

/* Encodes the table at `index`, or for nil an empty message, or raises an error that names the
 * field. It runs no Lua. The bytes last until the buffer's next use. */
tyd_bytes codec_encode(lua_State *L, int index, const ProtobufCMessageDescriptor *descriptor,
                       codec_buffer *buffer, int parts);

/* The JSON form of a message, which to_json.h writes and from_json.h reads.
 *
 * Fields have their names from the .proto. A 64-bit integer is a string, as are "NaN", "Infinity",
 * "-Infinity" and "-0". An enum is its value's name, or its number if it has none. Bytes are
 * base64. A map is a list of {"key", "value"}. A field that is not set is null. */
#pragma once

#include "saved/fields.h"

/* In any message: the fields that its descriptor lacks, encoded, in base64. */
#define UNKNOWN_FIELDS "@unknown"

/* Text that is not UTF-8 is an object with this one key. */
#define RAW_TEXT "@base64"

static inline bool field_is_signed(const ProtobufCFieldDescriptor *field) {
    return field->type != PROTOBUF_C_TYPE_UINT32 && field->type != PROTOBUF_C_TYPE_FIXED32 &&
           field->type != PROTOBUF_C_TYPE_UINT64 && field->type != PROTOBUF_C_TYPE_FIXED64;
}

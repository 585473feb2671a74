/* Walks a message by its descriptor, and writes each field. */
#include "protobuf/to_json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"
#include "protobuf/base64.h"
#include "protobuf/json_form.h"

/* Each costs about 100 bytes, and an empty message of 2 bytes may have hundreds. */
enum { VALUES_MAX = 500000 };

typedef struct {
    size_t values;
    unsigned depth;
    const char *fault;
} writing;

real_text real_text_of(double value, bool is_float) {
    real_text self;
    for (int digits = is_float ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(self.text, sizeof self.text, "%.*g", digits, value);
        if ((is_float ? (double)strtof(self.text, NULL) : strtod(self.text, NULL)) == value) break;
    }
    return self;
}

static void write_real(json parent, const char *name, double value, bool is_float) {
    if (isnan(value)) {
        json_string(parent, name, "NaN");
    } else if (isinf(value)) {
        json_string(parent, name, value > 0 ? "Infinity" : "-Infinity");
    } else if (value == 0 && signbit(value)) {
        json_string(parent, name, "-0");
    } else {
        json_digits(parent, name, real_text_of(value, is_float).text);
    }
}

static void write_integer(json parent, const ProtobufCFieldDescriptor *field, const void *value) {
    char digits[sizeof "-18446744073709551615"];
    bool is_wide = field_size(field) == sizeof(uint64_t);
    if (field_is_signed(field)) {
        snprintf(digits, sizeof digits, "%" PRId64,
                 is_wide ? *(const int64_t *)value : *(const int32_t *)value);
    } else {
        snprintf(digits, sizeof digits, "%" PRIu64,
                 is_wide ? *(const uint64_t *)value : *(const uint32_t *)value);
    }
    (is_wide ? json_string : json_digits)(parent, field->name, digits);
}

static void write_enum(json parent, const ProtobufCFieldDescriptor *field, const int32_t *value) {
    const ProtobufCEnumValue *known =
        protobuf_c_enum_descriptor_get_value(field->descriptor, *value);
    if (known) {
        json_string(parent, field->name, known->name);
    } else {
        write_integer(parent, field, value);
    }
}

static void write_bytes(json parent, const char *name, const ProtobufCBinaryData *bytes) {
    char *text = base64_write((tyd_bytes){bytes->data, bytes->len});
    if (text) json_string(parent, name, text);
    *parent.has_failed |= !text;
    free(text);
}

static void write_text(json parent, const char *name, char *text) {
    if (utf8_is_valid(text)) {
        json_string(parent, name, text);
    } else {
        write_bytes(json_object(parent, name), RAW_TEXT,
                    &(ProtobufCBinaryData){strlen(text), (uint8_t *)text});
    }
}

static void write_message(writing *self, json object, ProtobufCMessage *message);

static void write_value(writing *self, json parent, const ProtobufCFieldDescriptor *field,
                        void *value) {
    const char *name = field->name;
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT: write_real(parent, name, (double)*(float *)value, true); break;
    case PROTOBUF_C_TYPE_DOUBLE: write_real(parent, name, *(double *)value, false); break;
    case PROTOBUF_C_TYPE_BOOL: json_boolean(parent, name, *(protobuf_c_boolean *)value); break;
    case PROTOBUF_C_TYPE_ENUM: write_enum(parent, field, value); break;
    case PROTOBUF_C_TYPE_STRING: write_text(parent, name, *(char **)value); break;
    case PROTOBUF_C_TYPE_BYTES: write_bytes(parent, name, value); break;
    case PROTOBUF_C_TYPE_MESSAGE:
        write_message(self, json_object(parent, name), *(ProtobufCMessage **)value);
        break;
    default: write_integer(parent, field, value);
    }
}

static bool has_room_for_value(writing *self) {
    if (++self->values > VALUES_MAX) self->fault = "has over 500,000 values";
    return !self->fault;
}

static bool is_set(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    if (field_is_in_oneof(field)) return *(uint32_t *)field_quantifier(message, field) == field->id;
    if (field_has_flag(field)) return *(protobuf_c_boolean *)field_quantifier(message, field);
    if (field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE)
        return true;
    const void *target = *(void **)field_value(message, field);
    return target && (field->label != PROTOBUF_C_LABEL_OPTIONAL || target != field->default_value);
}

/* A oneof shows its one member, or while it has none, all that it could have. */
static void write_field(writing *self, json object, ProtobufCMessage *message,
                        const ProtobufCFieldDescriptor *field) {
    if (field_is_list(field)) {
        json array = json_array(object, field->name);
        char *items = *(char **)field_value(message, field);
        size_t count = *(size_t *)field_quantifier(message, field);
        for (size_t i = 0; i < count && has_room_for_value(self); i++)
            write_value(self, array, field, items + i * field_size(field));
    } else if (is_set(message, field)) {
        write_value(self, object, field, field_value(message, field));
    } else if (!field_is_in_oneof(field) || *(uint32_t *)field_quantifier(message, field) == 0) {
        json_null(object, field->name);
    }
}

static void write_unknown_fields(json object, ProtobufCMessage only_those) {
    only_those.descriptor = descriptor_of_no_fields();
    ProtobufCBinaryData packed = {.data = malloc(protobuf_c_message_get_packed_size(&only_those))};
    if (packed.data) packed.len = protobuf_c_message_pack(&only_those, packed.data);
    *object.has_failed |= !packed.data;
    write_bytes(object, UNKNOWN_FIELDS, &packed);
    free(packed.data);
}

static void write_message(writing *self, json object, ProtobufCMessage *message) {
    if (++self->depth > MESSAGE_DEPTH_MAX) self->fault = "nests over 32 deep";
    FOR_EACH_FIELD(message->descriptor) {
        if (has_room_for_value(self)) write_field(self, object, message, field);
    }
    if (message->n_unknown_fields > 0) write_unknown_fields(object, *message);
    self->depth--;
}

const char *message_to_json(json parent, const char *name,
                            const ProtobufCMessageDescriptor *descriptor, tyd_bytes encoded) {
    ProtobufCMessage *message =
        protobuf_c_message_unpack(descriptor, NULL, encoded.size, encoded.data);
    if (!message) return "does not decode";
    writing self = {0};
    json object = json_object(parent, name);
    write_message(&self, object, message);
    protobuf_c_message_free_unpacked(message, NULL);
    if (self.fault) cJSON_Delete(cJSON_DetachItemViaPointer(parent.node, object.node));
    return self.fault;
}

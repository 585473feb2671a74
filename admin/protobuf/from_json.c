/* Walks JSON beside a descriptor, and builds the message. */
#include "protobuf/from_json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/bump_allocator.h"
#include "common/check.h"
#include "common/input/hint.h"
#include "protobuf/base64.h"
#include "protobuf/json_form.h"

enum { MEMORY_MAX = 256 << 20, TRAIL_SIZE = 400, CAUSE_SIZE = 600 };

/* Past this, a program that has handled the JSON may have rounded a number. */
#define EXACT_MAX ((UINT64_C(1) << 53) - 1)

typedef struct {
    const char *path;
    problems *faults;
    bump_allocator memory;
    size_t taken;
    unsigned depth;
    char trail[TRAIL_SIZE]; /* to the value at hand, as in "bag[2].count" */
} reading;

static TYD_PRINTF(3, 4) void complain(reading *self, const cJSON *value, const char *format, ...) {
    char cause[CAUSE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    problems_add(self->faults, (place){self->path, json_line(value)}, "%s%s%s", self->trail,
                 self->trail[0] ? ": " : "", cause);
}

static void refuse_value(reading *self, const cJSON *value, const char *expected) {
    if (cJSON_IsString(value)) {
        complain(self, value, "found \"%.80s\"; expected %s", json_text(value), expected);
    } else {
        complain(self, value, "found %s; expected %s",
                 cJSON_IsNumber(value) ? json_text(value) : json_kind(value), expected);
    }
}

/* Zeroed. NULL after adding a problem. */
static void *take(void *context, size_t size) {
    reading *self = context;
    self->taken += size;
    return problems_need(self->faults, (place){self->path, 0},
                         self->taken <= MEMORY_MAX ? bump_take(&self->memory, MAX(size, 1)) : NULL);
}

static void keep(void *context, void *memory) {}

static ProtobufCMessage *decode(reading *self, const ProtobufCMessageDescriptor *descriptor,
                                tyd_bytes bytes) {
    return protobuf_c_message_unpack(descriptor, &(ProtobufCAllocator){take, keep, self},
                                     bytes.size, bytes.data);
}

/* A number may be in quotes. "" for any other kind of value. */
static const char *number_in(const cJSON *value) {
    return cJSON_IsNumber(value) || cJSON_IsString(value) ? json_text(value) : "";
}

static void read_integer(reading *self, const cJSON *value, const ProtobufCFieldDescriptor *field,
                         void *target) {
    const char *text = number_in(value), *digits = text + (text[0] == '-');
    const char *end = digits + strspn(digits, "0123456789");
    bool has_digits = end > digits;
    if (*end == '.') end += 1 + strspn(end + 1, "0"); /* as Python may write it */
    if (!has_digits || *end) {
        refuse_value(self, value, "a whole number, in digits alone");
        return;
    }
    bool is_wide = field_size(field) == sizeof(uint64_t), is_negative = digits > text;
    uint64_t most = (is_wide ? UINT64_MAX : UINT32_MAX) >> field_is_signed(field);
    uint64_t most_below = field_is_signed(field) ? most + 1 : 0;
    errno = 0;
    uint64_t magnitude = strtoull(digits, NULL, 10);
    uint64_t bits = is_negative ? 0 - magnitude : magnitude;
    if (errno || magnitude > (is_negative ? most_below : most)) {
        complain(self, value, "%.80s is out of range; expected %s%" PRIu64 " to %" PRIu64, text,
                 most_below ? "-" : "", most_below, most);
    } else if (cJSON_IsNumber(value) && magnitude > EXACT_MAX) {
        complain(self, value, "%s may have been rounded; put so large a number in quotes", text);
    } else if (is_wide) {
        *(uint64_t *)target = bits;
    } else {
        *(uint32_t *)target = (uint32_t)bits;
    }
}

static void read_real(reading *self, const cJSON *value, bool is_float, void *target) {
    const char *text = number_in(value);
    bool is_word = strcmp(text, "NaN") == 0 || strcmp(text + (text[0] == '-'), "Infinity") == 0;
    char *end;
    double number = is_float ? (double)strtof(text, &end) : strtod(text, &end);
    if (end == text || *end || (!is_word && text[strspn(text, "0123456789+-.eE")])) {
        refuse_value(self, value, "a number, \"NaN\", \"Infinity\" or \"-Infinity\"");
    } else if (isinf(number) && !is_word) {
        complain(self, value, "%.80s is out of range for a %s", text,
                 is_float ? "float" : "double");
    } else if (is_float) {
        *(float *)target = (float)number;
    } else {
        *(double *)target = number;
    }
}

/* A number needs no name, as a newer build may have saved it. */
static void read_enum(reading *self, const cJSON *value, const ProtobufCFieldDescriptor *field,
                      int32_t *target) {
    const ProtobufCEnumDescriptor *kind = field->descriptor;
    if (cJSON_IsNumber(value)) {
        read_integer(self, value, field, target);
        return;
    }
    if (!cJSON_IsString(value)) {
        refuse_value(self, value, "the name of an enum's value, in quotes");
        return;
    }
    const ProtobufCEnumValue *known =
        protobuf_c_enum_descriptor_get_value_by_name(kind, json_text(value));
    if (known) {
        *target = known->value;
        return;
    }
    hint advice = hint_for(json_text(value), self->faults);
    for (unsigned i = 0; i < kind->n_values; i++) hint_offer(&advice, kind->values[i].name);
    complain(self, value, "%s has no value \"%.80s\"; %s", kind->name, json_text(value),
             hint_text(&advice));
}

/* A zero follows the bytes. */
static bool read_bytes(reading *self, const cJSON *value, ProtobufCBinaryData *target) {
    const char *text = cJSON_IsString(value) ? json_text(value) : NULL;
    uint8_t *bytes = text ? take(self, base64_room(strlen(text))) : NULL;
    size_t size;
    if (bytes && base64_read(text, bytes, &size)) {
        bytes[size] = 0;
        *target = (ProtobufCBinaryData){size, bytes};
        return true;
    }
    if (bytes || !text) refuse_value(self, value, "bytes in base64, in quotes");
    return false;
}

static void read_text(reading *self, const cJSON *value, char **target) {
    const cJSON *raw = cJSON_GetObjectItemCaseSensitive(value, RAW_TEXT);
    ProtobufCBinaryData bytes;
    if (cJSON_IsString(value)) {
        *target = value->valuestring;
    } else if (!raw || cJSON_GetArraySize(value) > 1) {
        refuse_value(self, value, "text in quotes");
    } else if (read_bytes(self, raw, &bytes)) {
        *target = (char *)bytes.data;
        if (strlen(*target) < bytes.len) complain(self, value, "text can't hold a zero byte");
    }
}

static ProtobufCMessage *read_message(reading *self, const cJSON *object,
                                      const ProtobufCMessageDescriptor *descriptor,
                                      ProtobufCMessage *earlier);

static void read_value(reading *self, const cJSON *value, const ProtobufCFieldDescriptor *field,
                       void *target, ProtobufCMessage *earlier) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT: read_real(self, value, true, target); break;
    case PROTOBUF_C_TYPE_DOUBLE: read_real(self, value, false, target); break;
    case PROTOBUF_C_TYPE_BOOL:
        if (!cJSON_IsBool(value)) refuse_value(self, value, "true or false");
        *(protobuf_c_boolean *)target = cJSON_IsTrue(value);
        break;
    case PROTOBUF_C_TYPE_ENUM: read_enum(self, value, field, target); break;
    case PROTOBUF_C_TYPE_STRING: read_text(self, value, target); break;
    case PROTOBUF_C_TYPE_BYTES: read_bytes(self, value, target); break;
    case PROTOBUF_C_TYPE_MESSAGE:
        *(ProtobufCMessage **)target = read_message(self, value, field->descriptor, earlier);
        break;
    default: read_integer(self, value, field, target);
    }
}

static void read_list(reading *self, const cJSON *array, ProtobufCMessage *message,
                      const ProtobufCFieldDescriptor *field) {
    if (!cJSON_IsArray(array)) {
        refuse_value(self, array, "a list in [ ]");
        return;
    }
    char *items = take(self, (size_t)cJSON_GetArraySize(array) * field_size(field));
    size_t *count = field_quantifier(message, field), end = strlen(self->trail);
    *(char **)field_value(message, field) = items;
    for (const cJSON *item = array->child; item && items; item = item->next, ++*count) {
        snprintf(self->trail + end, TRAIL_SIZE - end, "[%zu]", *count);
        read_value(self, item, field, items + *count * field_size(field), NULL);
    }
}

static ProtobufCMessage *nested_in(ProtobufCMessage *message,
                                   const ProtobufCFieldDescriptor *field) {
    if (!message || field->type != PROTOBUF_C_TYPE_MESSAGE ||
        (field_is_in_oneof(field) && *(uint32_t *)field_quantifier(message, field) != field->id))
        return NULL;
    return *(ProtobufCMessage **)field_value(message, field);
}

static void read_field(reading *self, const cJSON *value, ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field, ProtobufCMessage *earlier) {
    if (field_is_list(field)) {
        read_list(self, value, message, field);
        return;
    }
    uint32_t *quantifier = field_quantifier(message, field);
    if (field_is_in_oneof(field) && *quantifier) {
        complain(self, value, "it is in a oneof with \"%s\"; keep one of them",
                 protobuf_c_message_descriptor_get_field(message->descriptor, *quantifier)->name);
        return;
    }
    if (field_is_in_oneof(field)) *quantifier = field->id;
    if (field_has_flag(field)) *quantifier = true;
    read_value(self, value, field, field_value(message, field), nested_in(earlier, field));
}

static void read_unknown_fields(reading *self, const cJSON *value, ProtobufCMessage *message) {
    ProtobufCBinaryData bytes;
    if (!read_bytes(self, value, &bytes)) return;
    const ProtobufCMessage *found =
        decode(self, descriptor_of_no_fields(), tyd_bytes_of(bytes.data, bytes.len));
    for (unsigned i = 0; found && i < found->n_unknown_fields; i++) {
        if (protobuf_c_message_descriptor_get_field(message->descriptor,
                                                    found->unknown_fields[i].tag))
            found = NULL;
    }
    if (!found) {
        complain(self, value, "these are not fields of another build; leave them as they were");
        return;
    }
    message->n_unknown_fields = found->n_unknown_fields;
    message->unknown_fields = found->unknown_fields;
}

static void refuse_name(reading *self, const cJSON *member,
                        const ProtobufCMessageDescriptor *descriptor) {
    hint advice = hint_for(member->string, self->faults);
    FOR_EACH_FIELD(descriptor) hint_offer(&advice, field->name);
    complain(self, member, "%s has no such field; %s", descriptor->name, hint_text(&advice));
}

/* `given` has the member for each field so far, and then that of the unknown ones. */
static void read_member(reading *self, const cJSON *member, ProtobufCMessage *message,
                        const cJSON **given, ProtobufCMessage *earlier) {
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(descriptor, member->string);
    if (!field && strcmp(member->string, UNKNOWN_FIELDS) != 0) {
        refuse_name(self, member, descriptor);
        return;
    }
    const cJSON **first = &given[field ? field - descriptor->fields : descriptor->n_fields];
    if (*first) {
        complain(self, member, "it is already on line %d; keep one of them", json_line(*first));
        return;
    }
    *first = member;
    if (cJSON_IsNull(member)) return;
    if (field) {
        read_field(self, member, message, field, earlier);
    } else {
        read_unknown_fields(self, member, message);
    }
}

static ProtobufCMessage *read_message(reading *self, const cJSON *object,
                                      const ProtobufCMessageDescriptor *descriptor,
                                      ProtobufCMessage *earlier) {
    if (!cJSON_IsObject(object)) {
        refuse_value(self, object, "a message's fields in { }");
        return NULL;
    }
    if (self->depth == MESSAGE_DEPTH_MAX) {
        complain(self, object, "messages nest over %d deep", MESSAGE_DEPTH_MAX);
        return NULL;
    }
    ProtobufCMessage *message = take(self, descriptor->sizeof_message);
    const cJSON **given = take(self, (descriptor->n_fields + 1) * sizeof(cJSON *));
    if (!message || !given) return NULL;
    message_init(descriptor, message);
    if (earlier) *message = *earlier; /* its unknown fields, and nothing else */

    size_t end = strlen(self->trail);
    self->depth++;
    for (const cJSON *member = object->child; member; member = member->next) {
        snprintf(self->trail + end, TRAIL_SIZE - end, "%s%.80s", end ? "." : "", member->string);
        read_member(self, member, message, given, earlier);
    }
    self->depth--;
    self->trail[end] = '\0';
    FOR_EACH_FIELD(descriptor) {
        const cJSON *member = given[field - descriptor->fields];
        if (field->label == PROTOBUF_C_LABEL_REQUIRED && (!member || cJSON_IsNull(member)))
            complain(self, object, "the field \"%s\" is required", field->name);
    }
    return message;
}

void *message_from_json(message_source source, size_t *size, problems *faults) {
    reading self = {source.path, .faults = faults};
    size_t earlier_faults = faults->count;
    ProtobufCMessage *earlier =
        source.earlier.size > 0 ? decode(&self, source.descriptor, source.earlier) : NULL;
    const ProtobufCMessage *message = read_message(&self, source.value, source.descriptor, earlier);
    uint8_t *encoded = NULL;
    if (message && faults->count == earlier_faults && !faults->lacked_memory) {
        *size = protobuf_c_message_get_packed_size(message);
        encoded = problems_need(faults, (place){source.path, 0}, malloc(*size + 1));
    }
    if (encoded) protobuf_c_message_pack(message, encoded);
    bump_free(&self.memory);
    return encoded;
}

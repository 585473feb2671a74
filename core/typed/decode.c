/* Checks a body, has protobuf-c decode it, and fills its gaps. */
#include "typed/decode.h"

#include "saved/fields.h"

ProtobufCMessage *message_new(struct scratch *memory,
                              const ProtobufCMessageDescriptor *descriptor) {
    ProtobufCMessage *made = scratch_take(memory, descriptor->sizeof_message);
    if (made) protobuf_c_message_init(descriptor, made);
    return made;
}

typedef struct lineage {
    const ProtobufCMessageDescriptor *descriptor;
    const struct lineage *outer;
} lineage;

static bool is_among(const lineage *self, const ProtobufCMessageDescriptor *descriptor) {
    while (self && self->descriptor != descriptor) self = self->outer;
    return self != NULL;
}

/* False if memory runs out. */
static bool complete(struct scratch *memory, ProtobufCMessage *message, const lineage *outer) {
    const lineage own = {message->descriptor, outer};
    message->n_unknown_fields = 0;
    FOR_EACH_FIELD(message->descriptor) {
        if (field->type != PROTOBUF_C_TYPE_MESSAGE && field->type != PROTOBUF_C_TYPE_STRING)
            continue;
        void **values = field_value(message, field);
        size_t count = field_count(message, field);
        if (field_is_list(field)) values = *values;
        for (size_t i = 0; i < count; i++) {
            if (field->type == PROTOBUF_C_TYPE_STRING) {
                if (!values[i]) values[i] = (void *)protobuf_c_empty_string;
            } else if (values[i] || !is_among(&own, field->descriptor)) {
                if (!values[i]) values[i] = message_new(memory, field->descriptor);
                if (!values[i] || !complete(memory, values[i], &own)) return false;
            }
        }
    }
    return true;
}

static void *take(void *memory, size_t size) {
    return scratch_take(memory, size);
}

static void keep(void *memory, void *part) {}

ProtobufCMessage *message_decode(struct scratch *memory,
                                 const ProtobufCMessageDescriptor *descriptor, tyd_bytes body,
                                 bool is_from_stranger, message_fault *fault) {
    *fault = wire_check(descriptor, body, is_from_stranger);
    if (fault->cause) return NULL;
    ProtobufCAllocator allocator = {take, keep, memory};
    ProtobufCMessage *message =
        protobuf_c_message_unpack(descriptor, &allocator, body.size, body.data);
    if (!message && !memory->has_run_out)
        *fault = (message_fault){"does not decode, or lacks a required field", descriptor, NULL};
    return message && complete(memory, message, NULL) ? message : NULL;
}

/* Checks a message and bounds its size in one walk, and has protobuf-c encode it. */
#include "typed/encode.h"

#include <string.h>
#include <tickyard/message.h>

#include "common/check.h"
#include "common/utf8.h"
#include "saved/fields.h"

#define IS_LOCAL                                                                               \
    "points to a local variable of a handler that has returned; use tyd_set_text, TYD_APPEND " \
    "or TYD_NESTED"

/* A tag, and a number or a length. Past the second, the size is worked out exactly. */
enum { HEAD_MAX = 15, BOUND_MAX = 256 << 10 };

typedef struct {
    dead_memory dead;
    size_t bound;
    size_t visits; /* of messages: shared ones could make the encoding explode */
    message_fault fault;
} checking;

static bool is_dead(const checking *self, const void *address) {
    return (uintptr_t)address - self->dead.start < self->dead.size;
}

/* Each of these returns a cause, or NULL. */

static const char *check_message(checking *self, const ProtobufCMessage *message, unsigned depth);

static const char *check_value(checking *self, const ProtobufCFieldDescriptor *field,
                               const void *value, unsigned depth) {
    const ProtobufCBinaryData *bytes = value;
    const void *target = field->type == PROTOBUF_C_TYPE_BYTES ? bytes->data : *(void *const *)value;
    if (is_dead(self, target)) return IS_LOCAL;
    if (field->type == PROTOBUF_C_TYPE_BYTES) {
        self->bound += MIN(bytes->len, TYD_BODY_MAX);
        return bytes->len > 0 && !target ? "has a length, but no bytes" : NULL;
    }
    if (!target) return field_is_list(field) ? "has an item that is NULL" : NULL;
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        size_t size = strlen(target);
        self->bound += size;
        return utf8_is_text(target, size) ? NULL : "is not UTF-8";
    }
    if (!((const ProtobufCMessage *)target)->descriptor) return "was never initialised";
    if (depth == MESSAGE_DEPTH_MAX) return "nests over 32 deep";
    if (++self->visits > TYD_BODY_MAX) return "has too many messages";
    return check_message(self, target, depth + 1);
}

static const char *check_field(checking *self, const ProtobufCMessage *message,
                               const ProtobufCFieldDescriptor *field, unsigned depth) {
    const char *values = (const char *)message + field->offset, *cause = NULL;
    size_t count = field_count(message, field);
    if (field_is_list(field) && count > 0) {
        if (!(values = *(char *const *)values)) return "has a count, but no items";
        if (is_dead(self, values)) return IS_LOCAL;
        self->bound += MIN(count, TYD_BODY_MAX) * HEAD_MAX;
    }
    for (size_t i = 0; field->type >= PROTOBUF_C_TYPE_STRING && i < count && !cause; i++)
        cause = check_value(self, field, values + i * field_size(field), depth);
    return cause;
}

static const char *check_message(checking *self, const ProtobufCMessage *message, unsigned depth) {
    self->bound += message->descriptor->n_fields * (size_t)HEAD_MAX;
    for (unsigned i = 0; i < message->n_unknown_fields; i++)
        self->bound += HEAD_MAX + message->unknown_fields[i].len;
    FOR_EACH_FIELD(message->descriptor) {
        if (field->type < PROTOBUF_C_TYPE_STRING && !field->quantifier_offset) continue;
        const char *cause = field_lacks_mark(message, field)
                                ? "has a value, but its oneof's case, or its has_, is not set"
                                : check_field(self, message, field, depth);
        if (cause && !self->fault.cause)
            self->fault = (message_fault){cause, message->descriptor, field};
        if (cause) return cause;
    }
    return NULL;
}

tyd_status message_encode(struct scratch *memory, const ProtobufCMessage *message, dead_memory dead,
                          tyd_bytes *body, message_fault *fault) {
    checking state = {.dead = dead};
    if (!check_message(&state, message, 1) && state.bound > BOUND_MAX) {
        state.bound = protobuf_c_message_get_packed_size(message);
        if (state.bound > TYD_BODY_MAX)
            state.fault = (message_fault){"is over 16 MiB", message->descriptor, NULL};
    }
    if (state.fault.cause) {
        *fault = state.fault;
        return TYD_INVALID;
    }
    uint8_t *bytes = scratch_take(memory, state.bound);
    if (!bytes) return TYD_NO_MEMORY;
    *body = tyd_bytes_of(bytes, protobuf_c_message_pack(message, bytes));
    size_t kept = scratch_round(body->size);
    scratch_give_back(memory, bytes + kept, scratch_round(state.bound) - kept);
    return TYD_OK;
}

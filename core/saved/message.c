/* Decodes, checks and encodes a saved message, and keeps its memory. */
#include "saved/message.h"

#include <stdlib.h>

#include "saved/fields.h"

void saved_message_free(struct saved_message *self) {
    free(self->root);
    free(self->block);
    scratch_free(&self->loose);
    *self = (struct saved_message){.is_new = self->is_new};
}

/* protobuf-c's first request is for the message itself. */
typedef struct {
    void *root;
    bool has_root;
    bool has_failed;
    struct piece *pieces;
    size_t total;
} decoding;

static void *allocate(void *context, size_t size) {
    decoding *self = context;
    if (!self->has_root) {
        self->has_root = true;
        return self->root;
    }
    self->total += scratch_round(size);
    void *memory = pieces_take(&self->pieces, size);
    self->has_failed |= !memory;
    return memory;
}

static void keep(void *context, void *memory) {}

/* `room` is a guess at the block's size. With too little, the result is in several pieces. */
static tyd_status decode_within(decoding *self, const ProtobufCMessageDescriptor *descriptor,
                                tyd_bytes bytes, size_t room) {
    pieces_free(self->pieces);
    *self = (decoding){.root = self->root};
    if (room > 0 && !(self->pieces = malloc(sizeof(struct piece) + 2 * room))) return TYD_NO_MEMORY;
    if (room > 0) *self->pieces = (struct piece){.size = room};
    ProtobufCAllocator allocator = {allocate, keep, self};
    if (protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data)) return TYD_OK;
    return self->has_failed ? TYD_NO_MEMORY : TYD_INVALID;
}

static void retire(struct saved_message *self, struct piece *block) {
    if (!block) return;
    block->size = block->used; /* the rest is its copy */
    block->next = self->loose.pieces;
    self->loose.pieces = block;
}

static void take_copy(struct saved_message *self) {
    struct piece *block = self->block;
    memcpy((char *)self->root + self->root_size, self->root, self->root_size);
    if (block) memcpy(block->bytes + block->used, block->bytes, block->used);
    self->has_moved = false;
}

static bool make_root(struct saved_message *self, const ProtobufCMessageDescriptor *descriptor) {
    if (self->root && self->root->descriptor == descriptor) return true;
    size_t size = scratch_round(descriptor->sizeof_message);
    ProtobufCMessage *root = calloc(2, size);
    if (!root) return false;
    saved_message_free(self);
    message_init(descriptor, root);
    self->root = root;
    self->root_size = size;
    take_copy(self);
    return true;
}

tyd_status saved_message_decode(struct saved_message *self,
                                const ProtobufCMessageDescriptor *descriptor, tyd_bytes bytes) {
    if (!make_root(self, descriptor)) return TYD_NO_MEMORY;
    decoding result = {.root = (char *)self->root + self->root_size};
    size_t room = self->block ? self->block->used + self->block->used / 8 : 0;
    tyd_status status = decode_within(&result, descriptor, bytes, room);
    if (status == TYD_OK && (result.total > room || result.total < room / 2))
        status = decode_within(&result, descriptor, bytes, result.total);
    if (status != TYD_OK) {
        pieces_free(result.pieces);
        memset(result.root, 0, self->root_size); /* it is no copy now */
        return status;
    }
    memcpy(self->root, result.root, self->root_size);
    retire(self, self->block);
    self->block = result.pieces;
    take_copy(self);
    return TYD_OK;
}

/* Where the copy has what the message has at this place, or NULL if that is in neither. */
static const void *copy_of(const struct saved_message *self, const void *place) {
    if ((uintptr_t)place - (uintptr_t)self->root < self->root_size)
        return (const char *)place + self->root_size;
    return piece_has(self->block, place) ? (const char *)place + self->block->used : NULL;
}

static bool is_as_copied(const struct saved_message *self, const void *place, size_t size) {
    const void *copy = copy_of(self, place);
    return copy && memcmp(place, copy, size) == 0;
}

typedef struct {
    struct saved_message *message;
    const ProtobufCFieldDescriptor *culprit;
    size_t visits; /* of messages: shared ones could make the encoding explode */
} checking;

static const char *check_message(checking *self, ProtobufCMessage *message, unsigned depth);

static const char *check_value(checking *self, const ProtobufCFieldDescriptor *field, void *value,
                               unsigned depth) {
    if (field->type < PROTOBUF_C_TYPE_STRING) return NULL;
    self->message->has_moved |= !is_as_copied(self->message, value, field_size(field));
    const ProtobufCBinaryData *bytes = value;
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        return bytes->len > 0 && !bytes->data ? "has a length, but no bytes" : NULL;
    ProtobufCMessage *nested = *(ProtobufCMessage **)value;
    if (field->type != PROTOBUF_C_TYPE_MESSAGE || !nested) return NULL;
    if (!nested->descriptor) return "has a message that was never initialised";
    if (depth == MESSAGE_DEPTH_MAX) return "nests over 32 deep";
    if (++self->visits > TYD_BODY_MAX) return "has too many messages";
    return check_message(self, nested, depth + 1);
}

static const char *check_list(checking *self, ProtobufCMessage *message,
                              const ProtobufCFieldDescriptor *field, unsigned depth) {
    char **items = field_value(message, field);
    const size_t *count = field_quantifier(message, field);
    bool is_in_place = is_as_copied(self->message, items, sizeof *items);
    self->message->has_moved |= !is_in_place;
    if (*count > 0 &&
        (!*items || (is_in_place && *count > *(const size_t *)copy_of(self->message, count))))
        return "has grown without TYD_APPEND";
    const char *fault = NULL;
    for (size_t i = 0; field->type >= PROTOBUF_C_TYPE_STRING && i < *count && !fault; i++) {
        void *item = *items + i * field_size(field);
        bool is_null = field->type != PROTOBUF_C_TYPE_BYTES && !*(void **)item;
        fault = is_null ? "has an item that is NULL" : check_value(self, field, item, depth);
    }
    return fault;
}

static const char *check_message(checking *self, ProtobufCMessage *message, unsigned depth) {
    FOR_EACH_FIELD(message->descriptor) {
        const char *fault = NULL;
        if (field_is_list(field)) {
            fault = check_list(self, message, field, depth);
        } else if (!field_is_in_oneof(field)) {
            if (field_lacks_mark(message, field))
                *(protobuf_c_boolean *)field_quantifier(message, field) = true;
            fault = check_value(self, field, field_value(message, field), depth);
        } else if (*(const uint32_t *)field_quantifier(message, field) == field->id) {
            fault = check_value(self, field, field_value(message, field), depth);
        } else if (field_lacks_mark(message, field) &&
                   !is_as_copied(self->message, field_value(message, field), field_size(field))) {
            fault = "is in a oneof that has a value, but no case";
        }
        if (fault && !self->culprit) self->culprit = field;
        if (fault) return fault;
    }
    return NULL;
}

const char *saved_message_check(struct saved_message *self,
                                const ProtobufCFieldDescriptor **culprit) {
    checking state = {.message = self};
    self->has_moved = false;
    const char *fault =
        self->root->descriptor ? check_message(&state, self->root, 1) : "is overwritten";
    *culprit = state.culprit;
    return fault;
}

void saved_message_encode(struct saved_message *self, const struct actor_part *part, bool is_lazy,
                          tyd_writer *writer) {
    if (is_lazy && !part->halves) return;
    ProtobufCMessage *root = self->root, whole = *root;
    if (part->halves) root->descriptor = is_lazy ? &part->halves->lazy : &part->halves->prompt;
    if (is_lazy) root->n_unknown_fields = 0;
    size_t size = protobuf_c_message_get_packed_size(root);
    if (size > 0 && writer->size + size <= writer->room)
        protobuf_c_message_pack(root, writer->data + writer->size);
    writer->size += size;
    root->descriptor = whole.descriptor;
    root->n_unknown_fields = whole.n_unknown_fields;
}

tyd_status saved_message_settle(struct saved_message *self, tyd_bytes encoded) {
    const ProtobufCMessageDescriptor *descriptor = self->root->descriptor;
    tyd_status status = self->has_moved ? saved_message_decode(self, descriptor, encoded) : TYD_OK;
    if (status != TYD_OK) message_init(descriptor, memset(self->root, 0, self->root_size));
    take_copy(self);
    scratch_free(&self->loose);
    return status;
}

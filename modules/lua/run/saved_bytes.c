/* Packs and unpacks one field. What a field points to is in one piece of the message's loose
 * memory, which its next change frees, so a handler can go on changing it for ever. */
#include "run/saved_bytes.h"

enum { GROWTH = 4, PIECE_MAX = 1 << 30 };

ProtobufCMessageDescriptor saved_bytes_view(const struct run *run,
                                            const ProtobufCFieldDescriptor *field) {
    ProtobufCMessageDescriptor view = *run->type->def.saved;
    view.fields = field;
    view.n_fields = 1;
    return view;
}

tyd_bytes saved_bytes_push(lua_State *L, const struct run *run,
                           const ProtobufCMessageDescriptor *view) {
    ProtobufCMessage *root = saved_bytes_message(run)->root, whole = *root;
    const ProtobufCMessage part = {.descriptor = view};
    *root = part;
    size_t size = protobuf_c_message_get_packed_size(root);
    *root = whole;
    uint8_t *bytes = lua_newuserdatauv(L, size, 0);
    *root = part;
    protobuf_c_message_pack(root, bytes);
    *root = whole;
    return tyd_bytes_of(bytes, size);
}

static void *take_from(void *context, size_t size) {
    struct piece *piece = context;
    if (scratch_round(size) > piece->size - piece->used) return NULL;
    piece->used += scratch_round(size);
    return piece->bytes + piece->used - scratch_round(size);
}

static void leave_in(void *context, void *memory) {}

/* The message is at its start, and it has no room for anyone else. NULL if memory runs out. */
static struct piece *unpack(const ProtobufCMessageDescriptor *descriptor, tyd_bytes bytes) {
    for (size_t room =
             scratch_round(descriptor->sizeof_message) + GROWTH * scratch_round(bytes.size);
         room < PIECE_MAX; room *= GROWTH) {
        struct piece *piece = malloc(sizeof *piece + room);
        if (!piece) break;
        *piece = (struct piece){.size = room};
        if (protobuf_c_message_unpack(descriptor, &(ProtobufCAllocator){take_from, leave_in, piece},
                                      bytes.size, bytes.data)) {
            piece->size = piece->used;
            return piece;
        }
        free(piece);
    }
    return NULL;
}

/* What the field points to, or a member of the same oneof does; or NULL. */
static const void *target_of(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    if (field_is_in_oneof(field))
        field = protobuf_c_message_descriptor_get_field(
            message->descriptor, *(uint32_t *)field_quantifier(message, field));
    if (!field || (field->type < PROTOBUF_C_TYPE_STRING && !field_is_list(field))) return NULL;
    void *value = field_value(message, field);
    bool is_bytes = field->type == PROTOBUF_C_TYPE_BYTES && !field_is_list(field);
    return is_bytes ? ((ProtobufCBinaryData *)value)->data : *(void **)value;
}

static void free_piece_with(struct piece **link, const void *target) {
    while (*link && !piece_has(*link, target)) link = &(*link)->next;
    struct piece *found = *link;
    if (found) *link = found->next;
    free(found);
}

void saved_bytes_store(lua_State *L, const struct run *run, const ProtobufCFieldDescriptor *field,
                       tyd_bytes bytes) {
    struct saved_message *message = saved_bytes_message(run);
    struct piece *piece = unpack(run->type->def.saved, bytes);
    if (!piece) vm_raise(L, "there is no memory for the saved state");
    free_piece_with(&message->loose.pieces, target_of(message->root, field));

    size_t size = field_is_in_oneof(field) ? sizeof(ProtobufCBinaryData)
                  : field_is_list(field)   ? sizeof(void *)
                                           : field_size(field);
    memcpy(field_quantifier(message->root, field), piece->bytes + field->quantifier_offset,
           sizeof(size_t));
    memcpy(field_value(message->root, field), piece->bytes + field->offset, size);
    if (piece_has(piece, target_of(message->root, field))) {
        piece->next = message->loose.pieces;
        message->loose.pieces = piece;
    } else {
        free(piece);
    }
}

/* Deals out a message's top-level fields by their numbers, and never looks into one. */
#include "saved/secrets.h"

#include <stdlib.h>

#include "catalog/saved_part.h"
#include "saved/fields.h"

/* `whole` has every field as an unknown one. */
static tyd_bytes pack_share(const tyd_actor_def *def, const ProtobufCMessage *whole,
                            bool takes_hidden, uint8_t *room) {
    size_t size = 0;
    for (unsigned i = 0; i < whole->n_unknown_fields; i++) {
        ProtobufCMessage one = {whole->descriptor, 1, &whole->unknown_fields[i]};
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(def->saved, one.unknown_fields->tag);
        if ((!field || saved_part_is_secret(def, field)) == takes_hidden)
            size += protobuf_c_message_pack(&one, room + size);
    }
    return tyd_bytes_of(room, size);
}

tyd_status secrets_sift(const tyd_actor_def *def, tyd_bytes encoded, sifted_message *sifted) {
    *sifted = (sifted_message){0};
    ProtobufCMessage *whole =
        protobuf_c_message_unpack(descriptor_of_no_fields(), NULL, encoded.size, encoded.data);
    if (!whole) return TYD_INVALID;
    uint8_t *room = sifted->memory = malloc(protobuf_c_message_get_packed_size(whole) + 1);
    if (room) {
        sifted->shown = pack_share(def, whole, false, room);
        sifted->hidden = pack_share(def, whole, true, room + sifted->shown.size);
    }
    for (unsigned i = 0; i < whole->n_unknown_fields; i++)
        sifted->has_unknown |=
            !protobuf_c_message_descriptor_get_field(def->saved, whole->unknown_fields[i].tag);
    protobuf_c_message_free_unpacked(whole, NULL);
    return room ? TYD_OK : TYD_NO_MEMORY;
}

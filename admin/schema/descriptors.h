/* Gives a schema's messages the descriptors that protobuf-c would have generated, so that a program
 * can read and write messages that it was not compiled with. */
#pragma once

#include "schema/schema.h"

/* For a descriptor from here. protobuf-c has no mark of its own for it. */
static inline bool descriptor_is_map_entry(const ProtobufCMessageDescriptor *descriptor) {
    return descriptor->reserved1 != NULL;
}

/* For each of the schema's types, its message's or enum's descriptor. They last as long as it. */
const void **descriptors_make(schema *all);

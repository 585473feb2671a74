/* Writes any message as JSON, in the form of json_form.h. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <tickyard/base.h>

#include "common/json_output.h"

/* Decodes a message, and adds it to `parent`. Returns NULL, or why it has added nothing, as words
 * that can follow "it". */
const char *message_to_json(json parent, const char *name,
                            const ProtobufCMessageDescriptor *descriptor, tyd_bytes encoded);

typedef struct {
    char text[40];
} real_text;

/* The fewest digits that read back as the same finite number. */
real_text real_text_of(double value, bool is_float);

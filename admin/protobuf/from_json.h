/* Reads any message from JSON that a person may have typed, in the form of json_form.h. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "common/input/json.h"

typedef struct {
    const ProtobufCMessageDescriptor *descriptor;
    const cJSON *value; /* from json_parse */
    const char *path;   /* of its file */
    /* The encoding that it replaces, if any. Its unknown fields stay where the JSON gives none,
     * except in a list's items, which may have moved. */
    tyd_bytes earlier;
} message_source;

/* Returns the encoding, which the caller frees, or NULL after adding problems. Each of those names
 * its field, as in `bag[2].count`. A field that is left out or null is not set. */
void *message_from_json(message_source source, size_t *size, problems *faults);

/* Reads a JSON file that a person typed into a cJSON tree in which each value knows its line. */
#pragma once

#include <cjson/cJSON.h>

#include "common/input/problems.h"

/* `text` is what text_read gave, NULL included. Returns a tree for cJSON_Delete, or NULL after
 * adding a problem. A repeated key is a problem too, but the tree is still returned, so that its
 * reader can find the rest. */
cJSON *json_parse(const char *text, const char *path, problems *faults);

/* Whether a file that may be CSV instead is JSON, by its name or by how it starts. */
bool json_is_likely(const char *text, const char *path);

bool json_is_list(const char *text);

/* The line where a value begins, or where its key does. It is kept in `valueint`, which saturates,
 * and so is no use for numbers. */
static inline int json_line(const cJSON *value) {
    return value->valueint;
}

/* A string's text, "true" or "false", or a number just as it was typed, since a double can't hold
 * every integer and makes 1e999 infinite. NULL for anything else. */
const char *json_text(const cJSON *value);

/* For messages: "a number", "a list", and so on. */
const char *json_kind(const cJSON *value);

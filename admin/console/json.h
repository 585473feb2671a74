/* Adds to cJSON what the routes need. Like its own calls, each takes NULL for a parent that could
 * not be made, and fails if memory runs out, so a chain of them needs only one check. */
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

/* Writes every digit; cJSON's own numbers pass through a double, and come out as 5e+15. */
bool json_add_integer(cJSON *object, const char *name, uint64_t value);

/* Adds null for "". */
bool json_add_optional_string(cJSON *object, const char *name, const char *text);

/* Adds a string, since JavaScript would round so large a number, or null for 0. */
bool json_add_id(cJSON *object, const char *name, uint64_t id);

/* A new, empty object that the array owns. */
cJSON *json_append_object(cJSON *array);

/* Builds a document with cJSON. If memory runs out, that sticks, so a whole document needs one
 * check. */
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

/* An object or an array. In an array, a `name` is ignored. It must outlast the document. */
typedef struct {
    cJSON *node;
    bool *has_failed;
} json;

json json_begin(bool *has_failed);

/* Frees the document, and returns its text for cJSON_free, or NULL. */
char *json_finish(json root);

json json_object(json parent, const char *name);
json json_array(json parent, const char *name);

/* With every digit; cJSON's own numbers pass through a double, and come out as 5e+15. */
void json_integer(json parent, const char *name, uint64_t value);
void json_signed(json parent, const char *name, int64_t value);
/* A number that is written already. */
void json_digits(json parent, const char *name, const char *digits);
void json_number(json parent, const char *name, double value);
void json_boolean(json parent, const char *name, bool value);
void json_null(json parent, const char *name);

/* What is not UTF-8 becomes "?". The second adds null for NULL or "". */
void json_string(json parent, const char *name, const char *text);
void json_optional(json parent, const char *name, const char *text);

/* Null for a negative value or TYD_FOREVER. */
void json_optional_integer(json parent, const char *name, int64_t value);

/* A string, since JavaScript would round so large a number, or null for 0. */
void json_id(json parent, const char *name, uint64_t id);

/* Adds each kind of value. */
#include "common/json_output.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/utf8.h"

enum { DIGITS_SIZE = sizeof "-18446744073709551615" };

static json add(json parent, const char *name, cJSON *value) {
    bool is_added = cJSON_IsArray(parent.node) ? cJSON_AddItemToArray(parent.node, value)
                                               : cJSON_AddItemToObjectCS(parent.node, name, value);
    if (is_added) return (json){value, parent.has_failed};
    cJSON_Delete(value);
    *parent.has_failed = true;
    return (json){NULL, parent.has_failed};
}

json json_begin(bool *has_failed) {
    *has_failed = false;
    return (json){cJSON_CreateObject(), has_failed};
}

char *json_finish(json root) {
    char *text = *root.has_failed ? NULL : cJSON_PrintUnformatted(root.node);
    cJSON_Delete(root.node);
    return text;
}

json json_object(json parent, const char *name) {
    return add(parent, name, cJSON_CreateObject());
}

json json_array(json parent, const char *name) {
    return add(parent, name, cJSON_CreateArray());
}

void json_digits(json parent, const char *name, const char *digits) {
    add(parent, name, cJSON_CreateRaw(digits));
}

void json_integer(json parent, const char *name, uint64_t value) {
    char digits[DIGITS_SIZE];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    json_digits(parent, name, digits);
}

void json_signed(json parent, const char *name, int64_t value) {
    char digits[DIGITS_SIZE];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    json_digits(parent, name, digits);
}

void json_number(json parent, const char *name, double value) {
    add(parent, name, cJSON_CreateNumber(value));
}

void json_boolean(json parent, const char *name, bool value) {
    add(parent, name, cJSON_CreateBool(value));
}

void json_null(json parent, const char *name) {
    add(parent, name, cJSON_CreateNull());
}

void json_string(json parent, const char *name, const char *text) {
    cJSON *value = add(parent, name, cJSON_CreateString(text)).node;
    if (value) utf8_mend(value->valuestring);
}

void json_optional(json parent, const char *name, const char *text) {
    if (text && text[0]) {
        json_string(parent, name, text);
    } else {
        json_null(parent, name);
    }
}

void json_optional_integer(json parent, const char *name, int64_t value) {
    if (value >= 0 && value != INT64_MAX) {
        json_signed(parent, name, value);
    } else {
        json_null(parent, name);
    }
}

void json_id(json parent, const char *name, uint64_t id) {
    char digits[DIGITS_SIZE] = "";
    if (id) snprintf(digits, sizeof digits, "%" PRIu64, id);
    json_optional(parent, name, digits);
}

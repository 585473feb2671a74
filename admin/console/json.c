/* Adds to cJSON what the routes need. */
#include "json.h"

#include <inttypes.h>
#include <stdio.h>

bool json_add_integer(cJSON *object, const char *name, uint64_t value) {
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return cJSON_AddRawToObject(object, name, digits);
}

bool json_add_optional_string(cJSON *object, const char *name, const char *text) {
    if (*text == '\0') return cJSON_AddNullToObject(object, name);
    return cJSON_AddStringToObject(object, name, text);
}

bool json_add_id(cJSON *object, const char *name, uint64_t id) {
    char digits[sizeof "18446744073709551615"] = "";
    if (id) snprintf(digits, sizeof digits, "%" PRIu64, id);
    return json_add_optional_string(object, name, digits);
}

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(array, object)) return object;
    cJSON_Delete(object);
    return NULL;
}

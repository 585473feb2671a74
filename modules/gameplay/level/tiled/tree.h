/* Tiled's files as trees of JSON, whichever of its two formats they are saved in. */
#pragma once

#include "common/input/json.h"
#include "level/source.h"

/* Returns an object for cJSON_Delete, or NULL after adding a problem. */
cJSON *tree_parse(const char *text, const char *path, problems *faults);

static inline const cJSON *tree_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* The first item of a list that it has, or NULL. */
static inline const cJSON *tree_first(const cJSON *object, const char *key) {
    const cJSON *list = tree_get(object, key);
    return list ? list->child : NULL;
}

/* "" if it has none. */
static inline const char *tree_text(const cJSON *object, const char *key) {
    const cJSON *value = tree_get(object, key);
    return cJSON_IsString(value) ? value->valuestring : "";
}

/* `fallback` for NULL, and NaN for what is no number. From XML a number comes as text. */
double tree_value(const cJSON *value, double fallback);

static inline double tree_number(const cJSON *object, const char *key, double fallback) {
    return tree_value(tree_get(object, key), fallback);
}

/* What a list of custom properties says, by any of some names, such as "a|b". */
answer tree_properties_say(const cJSON *properties, const char *names);

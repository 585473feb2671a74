/* Reads Tiled's files, and their values. */
#include "level/tiled/tree.h"

#include "common/input/words.h"
#include "level/number.h"
#include "level/tiled/xml.h"

cJSON *tree_parse(const char *text, const char *path, problems *faults) {
    if (span_of(text).size == 0) {
        problems_add(faults, (place){path, 0}, "the file is empty");
        return NULL;
    }
    size_t earlier_faults = faults->count;
    cJSON *root = (span_of(text).at[0] == '<' ? xml_parse : json_parse)(text, path, faults);
    if (root && !cJSON_IsObject(root))
        problems_add(faults, (place){path, 0}, "found %s, which is no file of Tiled's",
                     json_kind(root));
    if (faults->count == earlier_faults) return root;
    cJSON_Delete(root);
    return NULL;
}

double tree_value(const cJSON *value, double fallback) {
    if (!value || cJSON_IsNull(value)) return fallback;
    if (cJSON_IsNumber(value)) return isfinite(value->valuedouble) ? value->valuedouble : NAN;
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    double number;
    return number_take(&text, &number) && !*text ? number : NAN;
}

/* A property is a text unless its author thinks to choose "bool", so an empty one is a yes. */
static answer answer_of(const cJSON *value) {
    const char *text = value ? json_text(value) : NULL;
    return text && list_position("false|0|no|off|none", span_of(text)) >= 0 ? SAID_NO : SAID_YES;
}

/* Before Tiled 1.2 they were an object, and not a list. */
answer tree_properties_say(const cJSON *properties, const char *names) {
    for (const cJSON *each = properties ? properties->child : NULL; each; each = each->next) {
        if (list_position(names, span_of(each->string ? each->string : tree_text(each, "name"))) >=
            0)
            return answer_of(each->string ? each : tree_get(each, "value"));
    }
    return UNSAID;
}

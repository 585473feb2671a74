/* Reads a JSON file that a person typed into a cJSON tree in which each value knows its line. */
#include "common/input/json.h"

#include <stdlib.h>
#include <string.h>

#include "common/input/json_syntax.h"

/* Gives a value and all within it their marks. Returns the first mark that is left, or NULL if
 * memory runs out. */
static const json_mark *annotate(cJSON *value, const json_mark *mark, const char *text) {
    value->valueint = mark->line;
    if (cJSON_IsNumber(value)) {
        const char *typed = text + mark->offset;
        size_t size = json_word_size(typed);
        if (!(value->valuestring = cJSON_malloc(size + 1))) return NULL;
        *(char *)mempcpy(value->valuestring, typed, size) = '\0';
    }
    mark++;
    for (cJSON *child = value->child; child && mark; child = child->next)
        mark = annotate(child, mark, text);
    return mark;
}

static int by_key_then_line(const void *left, const void *right) {
    const cJSON *a = *(const cJSON *const *)left;
    const cJSON *b = *(const cJSON *const *)right;
    int order = strcmp(a->string, b->string);
    return order ? order : json_line(a) - json_line(b);
}

/* Sorted, because comparing every pair in a large object would take hours. */
static void check_own_keys(const cJSON *object, const char *path, problems *faults) {
    const cJSON **members = calloc((size_t)cJSON_GetArraySize(object) + 1, sizeof(cJSON *));
    if (!problems_need(faults, (place){path, 0}, members)) return;
    size_t count = 0;
    for (const cJSON *child = object->child; child; child = child->next) members[count++] = child;
    qsort(members, count, sizeof(cJSON *), by_key_then_line);

    for (size_t i = 1; i < count; i++) {
        if (strcmp(members[i - 1]->string, members[i]->string) != 0) continue;
        problems_add(faults, (place){path, json_line(members[i])},
                     "the key \"%.80s\" is already on line %d; keep one of them",
                     members[i]->string, json_line(members[i - 1]));
    }
    free(members);
}

static void check_keys(const cJSON *value, const char *path, problems *faults) {
    if (cJSON_IsObject(value)) check_own_keys(value, path, faults);
    for (const cJSON *child = value->child; child; child = child->next)
        check_keys(child, path, faults);
}

cJSON *json_parse(const char *text, const char *path, problems *faults) {
    place whole = {path, 0};
    char *plain = text ? problems_need(faults, whole, strdup(text)) : NULL;
    json_mark *marks = plain ? json_syntax_check(plain, path, faults) : NULL;
    /* The syntax is sound, so only memory can fail. */
    cJSON *root = marks ? cJSON_ParseWithOpts(plain, NULL, true) : NULL;
    if (root && !annotate(root, marks, plain)) {
        cJSON_Delete(root);
        root = NULL;
    }
    if (marks && problems_need(faults, whole, root)) check_keys(root, path, faults);
    free(marks);
    free(plain);
    return root;
}

bool json_is_likely(const char *text, const char *path) {
    const char *extension = strrchr(path, '.');
    if (extension && strncasecmp(extension, ".json", strlen(".json")) == 0) return true;
    const char *first = json_skip_gaps(text);
    if (*first != '[' && *first != '{') return false;
    return strchr("{\"]}", *json_skip_gaps(first + 1)) != NULL; /* and not a title: [Buffs] */
}

bool json_is_list(const char *text) {
    return *json_skip_gaps(text) == '[';
}

const char *json_text(const cJSON *value) {
    if (cJSON_IsBool(value)) return cJSON_IsTrue(value) ? "true" : "false";
    return value->valuestring;
}

const char *json_kind(const cJSON *value) {
    switch (value->type) {
    case cJSON_False: return "false";
    case cJSON_True: return "true";
    case cJSON_Number: return "a number";
    case cJSON_String: return "text in quotes";
    case cJSON_Array: return "a list";
    case cJSON_Object: return "an object";
    default: return "null";
    }
}

/* Changes the case of names. */
#include "schema/names.h"

#include <ctype.h>
#include <string.h>

char *name_in_snake_case(schema *all, const char *name) {
    char *result = schema_take(all, 2 * strlen(name) + 1, 1), *end = result;
    for (const unsigned char *next = (const unsigned char *)name; *next; next++) {
        if (isupper(*next) && end > result && !isupper(next[-1])) *end++ = '_';
        *end++ = isalnum(*next) ? (char)tolower(*next) : '_';
    }
    return result;
}

char *name_in_capitals(schema *all, const char *name) {
    char *result = name_in_snake_case(all, name);
    for (char *next = result; *next; next++) *next = (char)toupper((unsigned char)*next);
    return result;
}

char *name_in_pascal_case(schema *all, const char *name) {
    char *result = schema_take(all, strlen(name) + 1, 1), *end = result;
    bool begins_word = true;
    for (const unsigned char *next = (const unsigned char *)name; *next; next++) {
        if (isalnum(*next) || *next == '.') *end++ = (char)(begins_word ? toupper(*next) : *next);
        begins_word = !isalpha(*next);
    }
    return result;
}

char *name_joined(schema *all, const char *name, const char *separator,
                  char *(*spell)(schema *all, const char *part)) {
    char *result = NULL;
    for (char *rest = schema_format(all, "%s", name), *part; (part = strsep(&rest, "."));) {
        if (spell) part = spell(all, part);
        result = result ? schema_format(all, "%s%s%s", result, separator, part) : part;
    }
    return result;
}

char *file_stem(schema *all, const Pb__File *file) {
    char *stem = schema_format(all, "%s", file->name), *dot = strrchr(stem, '.');
    if (dot && strcmp(dot, ".proto") == 0) *dot = '\0';
    return stem;
}

bool file_is_googles(const char *name) {
    return strncmp(name, "google/protobuf/", strlen("google/protobuf/")) == 0;
}

bool file_is_tickyards(const char *name) {
    size_t size = strlen("tickyard/");
    return strncmp(name, "tickyard/", size) == 0 && !strchr(name + size, '/');
}

bool method_is_services_own(const schema_method *method) {
    return method->opcode >= FIRST_SERVICE_OPCODE && method->opcode < FIRST_GAME_OPCODE &&
           !file_is_tickyards(method->file->name);
}

char *method_full_title(schema *all, const schema_method *method) {
    const char *package = method->file->package;
    return schema_format(all, "%s%s%s", package, package[0] ? "." : "", method->title);
}

bool type_is_services_refusals(const schema_type *type) {
    return type->enumeration && file_is_tickyards(type->file->name) &&
           strcmp(type->path, "Refusal") == 0;
}

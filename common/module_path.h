/* Tells the path of a module from the name of an installed one. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool module_is_lua_file(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".lua") == 0;
}

static inline bool module_is_path(const char *given) {
    return strchr(given, '/') || strstr(given, ".so") || module_is_lua_file(given) ||
           strcmp(given, ".") == 0;
}

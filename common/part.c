/* Finds and opens parts. */
#include "common/part.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"

char *part_path(const char *name, char *path, size_t room) {
    static const char anchor = 0;
    char own[PATH_MAX];
    Dl_info library;
    if (!dladdr(&anchor, &library) || !realpath(library.dli_fname, own))
        snprintf(own, sizeof own, "./");
    snprintf(path, room, "%.*s/tickyard/%s", (int)(strrchr(own, '/') - own), own, name);
    return path;
}

const void *part_load(const char *file, tyd_error *error) {
    char path[PATH_MAX];
    void *library = dlopen(part_path(file, path, sizeof path), RTLD_NOW | RTLD_NODELETE);
    const void *part = library ? dlsym(library, "tyd_part") : NULL;
    if (!part) error_write(error, "can't load a part of Tickyard: %s", dlerror());
    return part;
}

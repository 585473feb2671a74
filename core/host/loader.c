/* Finds a module's file, and opens it. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/error.h"
#include "common/sized.h"
#include "common/spelling.h"
#include "host/modules.h"
#include "host/runtime.h"

/* Installed modules are beside this library, wherever that has been put. */
char *tyd_module_folder(char *path, size_t room) {
    static const char anchor = 0;
    char folder[PATH_MAX];
    Dl_info library;
    if (!dladdr(&anchor, &library) || !realpath(library.dli_fname, folder)) {
        snprintf(folder, PATH_MAX, "./");
    }
    snprintf(path, room, "%.*s/%s", (int)(strrchr(folder, '/') - folder), folder, MODULE_FOLDER);
    return path;
}

static void suggest_installed(const char *folder, const char *name, char nearest[NAME_MAX + 1]) {
    nearest[0] = '\0';
    DIR *listing = opendir(folder);
    spelling guess = {.typed = name};
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        char known[NAME_MAX + 1];
        snprintf(known, sizeof known, "%s", entry->d_name);
        char *suffix = strstr(known, ".so");
        if (!suffix) continue;
        *suffix = '\0';
        spelling_consider(&guess, known);
        if (guess.nearest != known) continue;
        guess.nearest = memcpy(nearest, known, sizeof known);
    }
    if (listing) closedir(listing);
}

static tyd_status find_installed(const char *name, char path[PATH_MAX], tyd_error *error) {
    char folder[PATH_MAX];
    tyd_module_folder(folder, sizeof folder);
    if (snprintf(path, PATH_MAX, "%s/%s.so", folder, name) < PATH_MAX && access(path, F_OK) == 0) {
        return TYD_OK;
    }
    char nearest[NAME_MAX + 1];
    suggest_installed(folder, name, nearest);
    if (nearest[0]) {
        return FAIL(error, TYD_NOT_FOUND,
                    "no module \"%s\" is installed in %s; did you mean \"%s\"?", name, folder,
                    nearest);
    }
    return FAIL(
        error, TYD_NOT_FOUND,
        "no module \"%s\" is installed in %s; for one of your own, give the path of its .so", name,
        folder);
}

/* The path is absolute, since dlopen would search the system's folders for a bare file name. */
static tyd_status find_file(const char *given, char path[PATH_MAX], tyd_error *error) {
    if (!strchr(given, '/') && !strstr(given, ".so")) return find_installed(given, path, error);
    if (realpath(given, path)) return TYD_OK;
    return FAIL(error, TYD_NOT_FOUND, "can't open the module %s: %s", given,
                strerrordesc_np(errno));
}

static tyd_status load_file(struct commons *commons, const tyd_load_def *def, tyd_error *error) {
    char path[PATH_MAX];
    tyd_status status = find_file(def->path, path, error);
    if (status != TYD_OK) return status;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) return FAIL(error, TYD_INVALID, "can't load a module from %s", dlerror());

    const tyd_module_def *descriptor = dlsym(library, "tyd_module");
    tyd_error cause;
    if (descriptor) {
        status = modules_add(&commons->catalog, descriptor, library, def, &commons->limits, &cause);
    } else {
        status =
            FAIL(&cause, TYD_INVALID, "not a Tickyard module: it has no TYD_MODULE descriptor");
    }
    if (status == TYD_OK) return TYD_OK;
    dlclose(library);
    return FAIL(error, status, "%s (in %s)", cause.message, path);
}

tyd_status tyd_runtime_load_sized(tyd_runtime *runtime, const tyd_load_def *given, size_t def_size,
                                  tyd_error *error) {
    if (!runtime || !given) return FAIL(error, TYD_INVALID, "an argument is NULL");
    tyd_load_def def;
    if (!sized_copy(&def, sizeof def, given, def_size)) return FAIL_TOO_NEW(error);
    if (!def.path == !def.module) {
        return FAIL(error, TYD_INVALID, "give either a module's path or its descriptor");
    }
    if (runtime->is_prepared) {
        return FAIL(error, TYD_INVALID,
                    "modules are loaded before the runtime is prepared or started");
    }
    struct commons *commons = &runtime->commons;
    if (def.path) return load_file(commons, &def, error);
    return modules_add(&commons->catalog, def.module, NULL, &def, &commons->limits, error);
}

/* Finds a module's file, and loads it. */
#include "reload/builds.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/script.h"
#include "catalog/modules.h"
#include "catalog/settings.h"
#include "common/error.h"
#include "common/module_path.h"
#include "common/part.h"
#include "common/spelling.h"
#include "reload/module_file.h"

/* Installed modules are beside this library, wherever that has been put. */
char *tyd_module_folder(char *path, size_t room) {
    return part_path("modules", path, room);
}

static spelling guess_installed(const char *folder, const char *name, char nearest[NAME_MAX + 1]) {
    DIR *listing = opendir(folder);
    spelling guess = {.typed = name};
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        char known[NAME_MAX + 1];
        snprintf(known, sizeof known, "%s", entry->d_name);
        char *suffix = strstr(known, ".so");
        if (!suffix) suffix = strstr(known, ".lua");
        if (!suffix) continue;
        *suffix = '\0';
        spelling_consider(&guess, known);
        if (guess.nearest == known) guess.nearest = memcpy(nearest, known, sizeof known);
    }
    if (listing) closedir(listing);
    return guess;
}

static tyd_status find_installed(const char *name, char path[PATH_MAX], tyd_error *error) {
    char folder[PATH_MAX];
    tyd_module_folder(folder, sizeof folder);
    if (snprintf(path, PATH_MAX, "%s/%s.so", folder, name) < PATH_MAX && access(path, F_OK) == 0)
        return TYD_OK;
    if (snprintf(path, PATH_MAX, "%s/%s.lua", folder, name) < PATH_MAX && access(path, F_OK) == 0)
        return TYD_OK;
    char nearest[NAME_MAX + 1];
    spelling guess = guess_installed(folder, name, nearest);
    return FAIL(error, TYD_NOT_FOUND, "no module \"%s\" is installed in %s%s%s%s", name, folder,
                SUGGESTION(guess, "; for one of your own, give the path of its .so or .lua, or of "
                                  "its folder, as in ./NAME"));
}

tyd_status build_find(const char *given, char path[PATH_MAX], tyd_error *error) {
    if (!module_is_path(given)) return find_installed(given, path, error);
    char folder[PATH_MAX] = "";
    if (given[0] != '/' && !getcwd(folder, sizeof folder))
        return FAIL(error, TYD_NOT_FOUND, "can't open the module %s: %s", given,
                    strerrordesc_np(errno));
    if (strncmp(given, "./", 2) == 0) given += 2;
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, folder[0] ? "/" : "", given) < PATH_MAX)
        return TYD_OK;
    return FAIL(error, TYD_INVALID, "the path of the module %.200s... is too long", given);
}

tyd_status fail_in_file(tyd_error *error, tyd_status status, const tyd_error *cause,
                        const char *path) {
    if (!path) return FAIL(error, status, "%s", cause->message);
    return FAIL(error, status, "%s (in %s)", cause->message, path);
}

static bool is_script(const char *path) {
    struct stat facts;
    return module_is_lua_file(path) || (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode));
}

static tyd_status open_script(struct build *self, const char *path, const struct build *earlier,
                              tyd_error *error) {
    const struct script_part *lua = part_load("lua.so", error);
    if (!lua) return TYD_UNSUPPORTED;
    TYD_TRY(lua->open(path, earlier ? earlier->script : NULL, &self->script, error));
    build_name(self, self->script->content);
    return TYD_OK;
}

static tyd_status fill(struct build *self, const char *path, const tyd_module_def *descriptor,
                       const struct build *earlier, tyd_error *error) {
    if (path && is_script(path)) {
        TYD_TRY(open_script(self, path, earlier, error));
        descriptor = self->script->descriptor;
    } else {
        if (path) TYD_TRY(module_file_open(self, path, error));
        if (path) descriptor = self->file->descriptor;
        void *function = dlsym(path ? self->file->library : RTLD_DEFAULT, "__cxa_get_globals");
        memcpy(&self->exception_state, &function, sizeof function);
    }
    tyd_error cause;
    tyd_status status = modules_read_descriptor(&self->def, descriptor, &cause);
    return status == TYD_OK ? TYD_OK : fail_in_file(error, status, &cause, path);
}

tyd_status build_open(const char *path, const tyd_module_def *descriptor,
                      const struct build *earlier, struct build **build, tyd_error *error) {
    struct build *self = calloc(1, sizeof *self);
    if (!self || !(self->sharers = malloc(sizeof *self->sharers))) {
        free(self);
        return FAIL_NO_MEMORY(error);
    }
    atomic_init(self->sharers, 1);
    self->loaded_at = clock_read(CLOCK_REALTIME);
    tyd_status status = fill(self, path, descriptor, earlier, error);
    if (status == TYD_OK) {
        *build = self;
    } else {
        build_close(self);
    }
    return status;
}

struct build *build_copy(const struct build *original) {
    struct build *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (struct build){original->def,
                           .module = original->module,
                           .path = original->path,
                           .loaded_at = clock_read(CLOCK_REALTIME),
                           .file = original->file,
                           .script = original->script,
                           .sharers = original->sharers,
                           .exception_state = original->exception_state};
    memcpy(self->id, original->id, sizeof self->id);
    atomic_fetch_add(self->sharers, 1);
    if (settings_inherit(self, original)) return self;
    build_close(self);
    return NULL;
}

static void let_go(struct build *self, bool stays_mapped) {
    if (!self) return;
    if (atomic_fetch_sub(self->sharers, 1) == 1) {
        if (self->script) self->script->close(self->script);
        if (stays_mapped) module_file_retire(self->file);
        module_file_close(self->file);
        free(self->sharers);
    }
    let_go(self->previous, stays_mapped);
    free(self->settings);
    free(self->metrics);
    free(self->given);
    free(self);
}

void build_close(struct build *self) {
    let_go(self, false);
}

void build_retire(struct build *self) {
    let_go(self, true);
}

/* Finds each definition's module and code. */
#include "host/new_builds.h"

#include <stdio.h>

#include "catalog/declared.h"
#include "catalog/modules.h"
#include "catalog/settings.h"
#include "common/error.h"
#include "common/spelling.h"
#include "reload/builds.h"
#include "reload/compatibility.h"

static tyd_status fail_unknown(const struct catalog *catalog, const char *name, tyd_error *error) {
    spelling guess = {.typed = name};
    for (size_t i = 0; i < catalog->module_count; i++)
        spelling_consider(&guess, catalog->modules[i]->name);
    return FAIL(error, TYD_NOT_FOUND, "no module \"%.80s\" is loaded%s%s%s", name,
                SUGGESTION(guess, ""));
}

static void take(new_builds *self, struct build *build) {
    build->next = self->builds;
    self->builds = build;
}

/* `path` is absolute, or NULL. */
static tyd_status finish(const new_builds *self, struct build *build, const tyd_reload_def *def,
                         const char *path, tyd_error *error) {
    if (path && !(build->path = module_keep_text(build->module, path)))
        return FAIL_NO_MEMORY(error);
    tyd_load_def given = {.settings = {def->settings.items, def->settings.count}, def->folder};
    if (!def->previous)
        TYD_TRY(settings_take_added(build,
                                    self->adds ? NULL : self->earlier->builds[build->module->index],
                                    &given, self->setting_source, error));
    return settings_resolve(build, &given, error);
}

static tyd_status open_successor(const struct build *earlier, const tyd_reload_def *def,
                                 const char *path, struct build **build, tyd_error *error) {
    if (def->previous) {
        if (!earlier->previous) return FAIL(error, TYD_NOT_FOUND, "it has no previous build");
        return (*build = build_copy(earlier->previous)) ? TYD_OK : FAIL_NO_MEMORY(error);
    }
    if (!def->module && !path && !(path = earlier->path))
        return FAIL(error, TYD_INVALID, "it is linked into the program, and has no file");
    TYD_TRY(build_open(path, def->module, earlier, build, error));
    (*build)->module = earlier->module;
    (*build)->path = earlier->path;
    return settings_inherit(*build, earlier) ? TYD_OK : FAIL_NO_MEMORY(error);
}

static tyd_status replace(new_builds *self, const struct module *module, const tyd_reload_def *def,
                          const char *path, tyd_error *error) {
    snprintf(self->name, sizeof self->name, "%s", module->name);
    for (const struct build *each = self->builds; each; each = each->next) {
        if (each->module == module) return FAIL(error, TYD_INVALID, "it is named twice");
    }
    const struct build *earlier = self->earlier->builds[module->index];
    struct build *build = NULL;
    tyd_status status = open_successor(earlier, def, path, &build, error);
    if (build) take(self, build);
    if (!build || status != TYD_OK) return status;
    build->reloads = earlier->reloads + 1;
    if (!(build->previous = build_copy(earlier))) return FAIL_NO_MEMORY(error);
    TYD_TRY(compatibility_of_module(&earlier->def, &build->def, error));
    return finish(self, build, def, path, error);
}

/* One that has been withdrawn is tried again as the same module, so that it takes no more room. */
static tyd_status add(new_builds *self, struct build *build, const tyd_reload_def *def,
                      const char *path, tyd_error *error) {
    const char *name = build->def.name;
    size_t index = self->earlier->module_count;
    take(self, build);
    self->adds = true;
    snprintf(self->name, sizeof self->name, "%s", name);
    TYD_TRY(modules_check_room(self->earlier, name, error));
    if (atomic_load(&self->code->for_cores.cores_withdrawing) > 0)
        return FAIL(error, TYD_REFUSED,
                    "a module that has failed to start has yet to stop: a handler that began "
                    "during its load is still waiting");
    build->module = loaded_code_find_module(self->code, name);
    if (!build->module || build->module->index != index)
        build->module = self->added_module = module_create(name, index);
    return build->module ? finish(self, build, def, path, error) : FAIL_NO_MEMORY(error);
}

/* A script is opened with its earlier build in view, which is known only by its name. */
static tyd_status open_nameless(new_builds *self, const tyd_reload_def *def, const char *path,
                                tyd_error *error) {
    struct build *build;
    TYD_TRY(build_open(path, def->module, NULL, &build, error));
    const struct module *module = catalog_find_module(self->earlier, build->def.name);
    if (!module || self->only_adds) return add(self, build, def, path, error);
    build_close(build);
    return replace(self, module, def, path, error);
}

tyd_status new_builds_open(new_builds *self, const tyd_reload_def *def, tyd_error *error) {
    self->name[0] = '\0';
    if (self->adds) return FAIL(error, TYD_INVALID, "a new module must be loaded by itself");
    if ((def->module != NULL) + (def->path != NULL) + def->previous > 1)
        return FAIL(error, TYD_INVALID, "give only one of a descriptor, a path and `previous`");
    const struct module *module = catalog_find_module(self->earlier, def->name);
    if (def->name && !module) return fail_unknown(self->earlier, def->name, error);
    if (module) snprintf(self->name, sizeof self->name, "%s", module->name);
    char room[PATH_MAX];
    if (def->path) TYD_TRY(build_find(def->path, room, error));
    const char *path = def->path ? room : NULL;
    if (module) return replace(self, module, def, path, error);
    if (!def->module && !path) return FAIL(error, TYD_INVALID, "give each module's name");
    TYD_TRY(open_nameless(self, def, path, error));
    return self->adds && self->builds->next
               ? FAIL(error, TYD_INVALID, "a new module must be loaded by itself")
               : TYD_OK;
}

void new_builds_close(new_builds *self) {
    bool has_any = self->builds != NULL;
    for (struct build *rest; self->builds; self->builds = rest) {
        rest = self->builds->next;
        build_close(self->builds);
    }
    if (has_any) module_free(self->added_module);
}

/* Finds a module's entry in the configuration as it is now. */
#include "config_source.h"

#include <string.h>

#include "common/check.h"
#include "common/error.h"
#include "common/module_path.h"
#include "config_read.h"

static bool is_entry_for(const config_module *entry, const char *module, const char *path) {
    return module_is_path(entry->path) ? paths_meet(entry->path, path)
                                       : strcmp(entry->path, module) == 0;
}

/* A module's name is not in its entry, so that is told by the file that it has, had or will have.
 */
static const config_module *find_entry(const config_source *self, const char *module,
                                       const char *path) {
    const char *paths[] = {path, NULL, NULL};
    tyd_module_info running;
    for (size_t i = 0; tyd_module_read(self->runtime, i, &running) == TYD_OK; i++) {
        if (strcmp(running.name, module) != 0) continue;
        paths[1] = running.path;
        paths[2] = i < self->first->module_count ? self->first->modules[i].path : NULL;
    }
    for (size_t i = 0; i < self->latest.module_count; i++) {
        for (size_t p = 0; p < COUNT_OF(paths); p++) {
            if (paths[p] && is_entry_for(&self->latest.modules[i], module, paths[p]))
                return &self->latest.modules[i];
        }
    }
    return NULL;
}

static void keep_first_error(void *context, bool is_warning, const char *text) {
    tyd_error *first = context;
    if (!is_warning && !first->message[0]) error_write(first, "%s", text);
}

static tyd_status find_settings(void *context, const char *module, const char *path,
                                tyd_load_def *found, tyd_error *error) {
    config_source *self = context;
    config_free(&self->latest);
    self->latest = (config){0};
    tyd_error first = {""};
    config_read_file(&self->latest, self->first->path,
                     &(problems){.sink = keep_first_error, .context = &first});
    if (first.message[0])
        return FAIL(error, TYD_INVALID, "its new settings can't be read: %s", first.message);
    const config_module *entry = find_entry(self, module, path);
    if (entry)
        *found = (tyd_load_def){.settings = {entry->settings, entry->setting_count},
                                .folder = self->folder};
    return TYD_OK;
}

void config_source_attach(config_source *self, tyd_runtime *runtime, const config *first) {
    config_source_free(self);
    *self = (config_source){runtime, first, .folder = folder_of((place){.file = first->path})};
    if (first->path)
        tyd_runtime_set_setting_source(runtime, (tyd_setting_source){find_settings, self});
}

void config_source_free(config_source *self) {
    config_free(&self->latest);
    free(self->folder);
}

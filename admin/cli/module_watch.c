/* Compares each module's files with those that its build was made from. */
#include "module_watch.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/random.h"
#include "common/module_path.h"
#include "support/must.h"

struct watched_module {
    const char *configured; /* its path at the start, or NULL if it has been loaded since */
    uint64_t reloads;       /* which tells its builds apart */
    uint64_t paths;         /* a hash of those of that build's files */
    uint64_t running;       /* their mark as it was loaded, or NO_FILE if that is not known */
    uint64_t found;         /* and at the last look */
};

typedef struct {
    uint64_t paths;
    uint64_t mark;
    tyd_wall_time changed_at; /* the latest that is not in the future */
} file_survey;

/* A script's file may be missing, since its next build may not need it. */
static void add_file(void *context, const char *path) {
    file_survey *self = context;
    for (const char *next = path; *next; next++)
        self->paths = hash_mix(self->paths + (unsigned char)*next);
    self->mark = hash_mix(self->mark + mark_of_file(path)) | 1;
    struct stat facts;
    if (stat(path, &facts) != 0) return;
    tyd_wall_time changed_at = TYD_SEC(facts.st_ctim.tv_sec) + facts.st_ctim.tv_nsec;
    if (changed_at > self->changed_at && changed_at <= clock_read(CLOCK_REALTIME))
        self->changed_at = changed_at;
}

static file_survey survey_files(const module_watch *self, size_t index) {
    file_survey files = {0};
    tyd_module_list_files(self->runtime, index, add_file, &files);
    return files;
}

/* Nothing has marked these files before they were read, so their times must tell. */
static void adopt(module_watch *self, size_t index, const tyd_module_info *info) {
    file_survey files = survey_files(self, index);
    struct watched_module *module = &self->modules[index];
    module->reloads = info->reloads;
    module->paths = files.paths;
    module->running = files.changed_at < info->loaded_at ? files.mark : NO_FILE;
    module->found = files.mark;
}

void module_watch_follow(module_watch *self) {
    tyd_module_info info;
    for (size_t i = 0; tyd_module_read(self->runtime, i, &info) == TYD_OK; i++) {
        if (i == self->count) {
            self->modules = must_resize(self->modules, ++self->count * sizeof *self->modules);
            self->modules[i].configured = i < self->settings->module_count ? info.path : NULL;
        } else if (self->modules[i].reloads == info.reloads) {
            continue;
        }
        adopt(self, i, &info);
        self->all.tried = NO_FILE;
    }
}

module_watch module_watch_of(tyd_runtime *runtime, const config *settings) {
    module_watch self = {runtime, .settings = settings};
    module_watch_follow(&self);
    return self;
}

void module_watch_free(module_watch *self) {
    free(self->modules);
}

static bool has_changed(const struct watched_module *module) {
    return module->found != module->running;
}

/* A build that has failed may have needed a script that the running one does not, a setting or a
 * table. */
static uint64_t mark_of_needs(const module_watch *self, const char *module_path) {
    char *path = must_format("%s", module_path);
    uint64_t scripts = mark_of_scripts(module_is_lua_file(path) ? dirname(path) : path);
    free(path);
    return scripts + mark_of_file(self->settings->path) +
           mark_of_folder(find_tables_folder(self->runtime));
}

/* NO_FILE while a module's file is missing, which during a build is no fault. A file that the
 * configuration does not name may be gone for good. */
static uint64_t look(module_watch *self) {
    module_watch_follow(self);
    uint64_t mark = 0;
    bool lacks_a_file = false;
    tyd_module_info info;
    for (size_t i = 0; i < self->count && tyd_module_read(self->runtime, i, &info) == TYD_OK; i++) {
        struct watched_module *module = &self->modules[i];
        bool is_missing = mark_of_file(info.path) == NO_FILE;
        bool is_gone =
            is_missing && (!module->configured || strcmp(module->configured, info.path) != 0);
        lacks_a_file |= is_missing && !is_gone;
        module->found = is_gone ? module->running : survey_files(self, i).mark;
        mark = hash_mix(mark + module->found);
        if (has_changed(module) && !is_missing) mark += mark_of_needs(self, info.path);
    }
    return lacks_a_file ? NO_FILE : mark | 1;
}

static void note_as_reloaded(module_watch *self) {
    for (size_t i = 0; i < self->count; i++) {
        struct watched_module *module = &self->modules[i];
        if (!has_changed(module) || survey_files(self, i).paths != module->paths) continue;
        module->running = module->found;
        module->reloads++;
    }
    module_watch_follow(self);
}

/* One that was refused comes again with the next, since the two may depend on each other. */
static void reload_changed(module_watch *self) {
    tyd_reload_def *changed = must_allocate(self->count, sizeof *changed);
    size_t count = 0;
    tyd_module_info info;
    for (size_t i = 0; i < self->count && tyd_module_read(self->runtime, i, &info) == TYD_OK; i++) {
        if (has_changed(&self->modules[i])) changed[count++].name = info.name;
    }
    if (count > 0 && tyd_runtime_reload(self->runtime, changed, count, NULL, NULL) == TYD_OK)
        note_as_reloaded(self);
    free(changed);
}

void module_watch_reload(module_watch *self) {
    look(self);
    reload_changed(self);
}

void module_watch_look(module_watch *self) {
    if (watched_is_due(&self->all, look(self))) reload_changed(self);
}

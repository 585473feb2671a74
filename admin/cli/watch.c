/* Reloads what has changed on the disk. The runtime logs each outcome. */
#include "watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <tickyard/table.h>

#include "base/random.h"
#include "common/check.h"
#include "support/must.h"

enum { NO_FILE = 0 };

/* An empty file is one that a linker or an editor has only begun. */
static uint64_t mark_of_file(int folder, const char *path) {
    struct stat file;
    if (!path || fstatat(folder, path, &file, 0) != 0 || file.st_size == 0) return NO_FILE;
    const uint64_t facts[] = {file.st_dev, file.st_ino, (uint64_t)file.st_size,
                              (uint64_t)file.st_ctim.tv_sec, (uint64_t)file.st_ctim.tv_nsec};
    uint64_t mark = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++) mark = hash_mix(mark + facts[i]);
    return mark | 1;
}

/* Editors keep their locks and drafts beside the file. */
static bool is_draft(const char *name) {
    return strchr(".~#", name[0]) || name[strlen(name) - 1] == '~';
}

static uint64_t mark_of_folder(const char *path) {
    DIR *listing = path ? opendir(path) : NULL;
    if (!listing) return NO_FILE;
    uint64_t mark = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_draft(entry->d_name)) mark += mark_of_file(dirfd(listing), entry->d_name);
    }
    closedir(listing);
    return mark;
}

static char *find_tables_folder(const config *settings) {
    for (size_t i = 0; i < settings->module_count; i++) {
        const config_module *module = &settings->modules[i];
        if (strcmp(module->path, TYD_GAME_MODULE) != 0) continue;
        for (size_t j = 0; j < module->setting_count; j++) {
            const tyd_setting *setting = &module->settings[j];
            if (strcmp(setting->name, "tables") == 0 && setting->value[0])
                return resolve_path(setting->value, module->where);
        }
    }
    return NULL;
}

static watched watched_from(uint64_t mark) {
    return (watched){mark, mark};
}

/* NO_FILE while any is missing, which during a build is no fault. */
static uint64_t look_at_modules(watch *self) {
    uint64_t mark = 1;
    tyd_module_info module;
    for (size_t i = 0; tyd_module_read(self->runtime, i, &module) == TYD_OK; i++) {
        self->found[i] = mark_of_file(AT_FDCWD, module.path);
        mark = mark == NO_FILE || self->found[i] == NO_FILE ? NO_FILE
                                                            : hash_mix(mark + self->found[i]) | 1;
    }
    return mark;
}

/* Each path is followed anew, so a link that now leads elsewhere is a change. */
static uint64_t mark_of_certificates(const tyd_runtime *runtime) {
    uint64_t mark = NO_FILE;
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(runtime, i, &each) == TYD_OK; i++)
        mark += mark_of_file(AT_FDCWD, each.tls_cert) + mark_of_file(AT_FDCWD, each.tls_key);
    return mark;
}

static void note_as_running(watch *self) {
    memcpy(self->running, self->found, self->module_count * sizeof *self->found);
}

watch watch_of(tyd_runtime *runtime, const config *settings) {
    size_t count = settings->module_count;
    watch self = {runtime, count, must_allocate(count, sizeof *self.running),
                  must_allocate(count, sizeof *self.found),
                  .tables_folder = find_tables_folder(settings)};
    self.modules = watched_from(look_at_modules(&self));
    self.tables = watched_from(mark_of_folder(self.tables_folder));
    self.certificates = watched_from(mark_of_certificates(runtime));
    note_as_running(&self);
    return self;
}

void watch_free(watch *self) {
    free(self->running);
    free(self->found);
    free(self->tables_folder);
}

static bool is_due(watched *self, uint64_t mark) {
    bool has_settled = mark == self->seen;
    self->seen = mark;
    if (!has_settled || mark == self->tried || mark == NO_FILE) return false;
    self->tried = mark;
    return true;
}

/* One that was refused comes again with the next, since the two may depend on each other. */
static void reload_modules(watch *self) {
    tyd_reload_def *changed = must_allocate(self->module_count, sizeof *changed);
    size_t count = 0;
    tyd_module_info module;
    for (size_t i = 0; tyd_module_read(self->runtime, i, &module) == TYD_OK; i++) {
        if (self->found[i] != self->running[i]) changed[count++].name = module.name;
    }
    if (count > 0 && tyd_runtime_reload(self->runtime, changed, count, NULL, NULL) == TYD_OK)
        note_as_running(self);
    free(changed);
}

static void reload_tables(const watch *self) {
    tyd_actor tables = tyd_runtime_find(self->runtime, TYD_TABLES_SERVICE);
    tyd_status status = tyd_post(self->runtime, tables, TYD_OP_RELOAD_TABLES, TYD_NO_BODY);
    if (status == TYD_OK) return;
    tyd_runtime_log(self->runtime, TYD_LOG_ERROR, "can't ask for a reload of the tables: %s",
                    tyd_status_text(status));
}

void watch_look(watch *self) {
    if (is_due(&self->modules, look_at_modules(self))) reload_modules(self);
    if (is_due(&self->tables, mark_of_folder(self->tables_folder))) reload_tables(self);
    if (is_due(&self->certificates, mark_of_certificates(self->runtime)))
        tyd_runtime_reload_certificates(self->runtime, NULL);
}

void watch_reload_now(watch *self) {
    tyd_runtime_log(self->runtime, TYD_LOG_INFO, "reloading what has changed, on SIGHUP");
    look_at_modules(self);
    reload_modules(self);
    if (self->tables_folder) reload_tables(self);
    tyd_runtime_reload_certificates(self->runtime, NULL);
}

/* A server's configuration: the defaults, then a file, then flags. */
#include "config.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <tickyard/table.h>

#include "command.h"
#include "common/input/text_file.h"
#include "config_file.h"
#include "config_options.h"
#include "must.h"

char *resolve_path(const char *path, place where) {
    const char *slash = where.file && path[0] != '/' ? strrchr(where.file, '/') : NULL;
    if (!slash) return must_format("%s", path);
    return must_format("%.*s/%s", (int)(slash - where.file), where.file, path);
}

config_module *config_add_module(config *self, const char *name, place where, problems *faults) {
    if (*name == '\0') {
        problems_add(faults, where, "a module's name is empty; give a name or a path");
        return NULL;
    }
    bool is_path = strchr(name, '/') || strstr(name, ".so");
    self->modules = must_resize(self->modules, (self->module_count + 1) * sizeof *self->modules);
    config_module *module = &self->modules[self->module_count++];
    *module = (config_module){
        .path = is_path ? resolve_path(name, where) : must_format("%s", name),
        .where = where,
    };
    return module;
}

void config_add_setting(config_module *module, const char *name, const char *value, place where) {
    module->settings =
        must_resize(module->settings, (module->setting_count + 1) * sizeof *module->settings);
    module->settings[module->setting_count++] = (tyd_setting){
        .name = must_format("%s", name),
        .value = must_format("%s", value),
        .origin = must_format("%s:%d", where.file, where.line),
    };
}

static void free_module(config_module *module) {
    for (size_t i = 0; i < module->setting_count; i++) {
        free((void *)module->settings[i].name);
        free((void *)module->settings[i].value);
        free((void *)module->settings[i].origin);
    }
    free(module->settings);
    free(module->path);
}

static void drop_modules(config *self) {
    while (self->module_count > 0) free_module(&self->modules[--self->module_count]);
}

static void read_flag(config *self, const config_option *option, const arguments *given,
                      problems *faults) {
    size_t count = arguments_count(given, option->flag);
    if (count == 0) return;
    if (option->form == OPTION_LIST) option->set(self, NULL, COMMAND_LINE, NULL);
    for (size_t i = option->form == OPTION_LIST ? 0 : count - 1; i < count; i++) {
        tyd_error error;
        if (option->set(self, arguments_at(given, option->flag, i), COMMAND_LINE, &error) != TYD_OK)
            problems_add(faults, COMMAND_LINE, "%s: %s", option->flag, error.message);
    }
}

static void read_flags(config *self, const arguments *given, problems *faults) {
    const config_option *option;
    for (size_t i = 0; (option = config_option_at(i)); i++) read_flag(self, option, given, faults);
    config_take_module_flags(self, given, faults);
}

void config_take_module_flags(config *self, const arguments *given, problems *faults) {
    size_t module_count = arguments_count(given, "--module");
    if (module_count > 0) drop_modules(self);
    for (size_t i = 0; i < module_count; i++) {
        config_add_module(self, arguments_at(given, "--module", i), COMMAND_LINE, faults);
    }
    self->encoding = arguments_text(given, "--encoding", NULL);
}

void config_check(const config *self, problems *faults) {
    struct sockaddr_in address;
    if (!self->admin || self->admin_token || address_parse(self->admin, &address, NULL) != TYD_OK)
        return;
    if (address_is_loopback(address.sin_addr)) return;
    problems_add(faults, self->admin_where,
                 "the console's address \"%s\" is not loopback, so it needs a token: give %s",
                 self->admin,
                 self->admin_where.file ? "\"admin_token\" a file's path" : "--admin-token FILE");
}

static bool is_same_file(const struct stat *facts, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == facts->st_dev &&
           other.st_ino == facts->st_ino;
}

/* A pipe, or a name such as /dev/stdin, has no folder of its own. */
static bool has_folder(const char *path) {
    struct stat facts;
    return path && stat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
           strcmp(path, "/dev/stdin") != 0 && fnmatch("/dev/fd/*", path, 0) != 0;
}

static void place_data(config *self, const char *path, problems *faults) {
    place file = {.file = path};
    self->data = resolve_path(DEFAULT_DATA, file);
    char *store = must_format("%s/store.db", self->data);
    struct stat nearby;
    if (stat(DEFAULT_DATA "/store.db", &nearby) == 0 && !is_same_file(&nearby, store)) {
        problems_add(
            faults, file,
            "its data folder is %s, but the working folder has a store too, in " DEFAULT_DATA
            "; move that folder there, or say which to use with \"data\" or --data",
            self->data);
    }
    free(store);
}

config config_read(const arguments *given, problems *faults) {
    const char *path = arguments_at(given, NULL, 0);
    config self = config_read_from(path, given, faults);
    if (!self.data && has_folder(path)) place_data(&self, path, faults);
    return self;
}

int config_exit_status(const config *self, const problems *faults) {
    return faults->count == self->unresolved_hosts ? EXIT_FAILURE : EXIT_BAD_INPUT;
}

config config_read_from(const char *path, const arguments *given, problems *faults) {
    config self = {.listen = must_format(DEFAULT_LISTEN), .admin = must_format(DEFAULT_ADMIN)};
    if (path && *path == '\0') {
        problems_add(faults, COMMAND_LINE, "the configuration's path is empty");
    } else if (path) {
        char *text = text_read((text_source){.path = path}, faults);
        cJSON *root = json_parse(text, path, faults);
        config_file_read(&self, &(document){path, faults}, root);
        cJSON_Delete(root);
        free(text);
    }
    read_flags(&self, given, faults);
    config_check(&self, faults);
    return self;
}

size_t config_find_game(const config *self) {
    size_t i = 0;
    while (i < self->module_count && strcmp(self->modules[i].path, TYD_GAME_MODULE) != 0) i++;
    return i;
}

void config_free(config *self) {
    drop_modules(self);
    free(self->modules);
    free(self->listen);
    for (size_t i = 0; i < self->origin_count; i++) free(self->origins[i]);
    free(self->origins);
    free(self->admin);
    free(self->admin_token);
    free(self->data);
}

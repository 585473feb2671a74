/* A server's configuration: the defaults, then a file, the environment and flags. */
#include "config_read.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/input/text_file.h"
#include "config_file.h"
#include "config_node.h"
#include "support/must.h"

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

static void read_environment(config *self, problems *faults) {
    const config_option *option;
    for (size_t i = 0; (option = config_option_at(i)); i++) {
        const char *text = option->variable ? getenv(option->variable) : NULL;
        tyd_error error;
        if (text && *text && option->set(self, text, COMMAND_LINE, &error) != TYD_OK)
            problems_add(faults, COMMAND_LINE, "%s: %s", option->variable, error.message);
    }
}

void config_ignore_environment(void) {
    const config_option *option;
    for (size_t i = 0; (option = config_option_at(i)); i++)
        if (option->variable) unsetenv(option->variable);
}

static void read_flags(config *self, const arguments *given, problems *faults) {
    const config_option *option;
    for (size_t i = 0; (option = config_option_at(i)); i++) read_flag(self, option, given, faults);
    config_take_module_flags(self, given, faults);
}

void config_take_module_flags(config *self, const arguments *given, problems *faults) {
    size_t module_count = arguments_count(given, "--module");
    if (module_count > 0) config_drop_modules(self);
    for (size_t i = 0; i < module_count; i++)
        config_add_module(self, arguments_at(given, "--module", i), COMMAND_LINE, faults);
    self->encoding = arguments_text(given, "--encoding", NULL);
}

void config_check(const config *self, problems *faults) {
    if (self->store && self->data)
        problems_add(faults, COMMAND_LINE,
                     "there is both a store's URL and a data folder; give only one of --store and "
                     "--data, or of their keys");
    endpoint address;
    if (!self->admin || self->admin_token ||
        endpoint_parse_ipv4(self->admin, &address, NULL) != TYD_OK)
        return;
    if (endpoint_is_loopback(&address)) return;
    problems_add(faults, self->admin_where,
                 "the console's address \"%s\" is not loopback, so it needs a token: give %s",
                 self->admin,
                 self->admin_where.file ? "\"admin_token\" a file's path" : "--admin-token FILE");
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
    const char *nearby = DEFAULT_DATA "/store.db";
    if (access(nearby, F_OK) == 0 && !paths_meet(nearby, store)) {
        problems_add(
            faults, file,
            "its data folder is %s, but the working folder has a store too, in " DEFAULT_DATA
            "; move that folder there, or say which to use with \"data\" or --data",
            self->data);
    }
    free(store);
}

void config_take_flag(config *self, const char *name, const arguments *given, problems *faults) {
    const config_option *option;
    for (size_t i = 0; (option = config_option_at(i)); i++) {
        if (strcmp(option->flag, name) == 0) read_flag(self, option, given, faults);
    }
}

void config_choose_data(config *self, const char *path, const arguments *given, problems *faults) {
    if (arguments_count(given, "--data") == 0) read_environment(self, faults);
    config_take_flag(self, "--data", given, faults);
    config_take_flag(self, "--store", given, faults);
    if (self->store) return;
    if (!self->data && has_folder(path)) place_data(self, path, faults);
    if (!self->data) self->data = must_format(DEFAULT_DATA);
}

config config_read(const arguments *given, problems *faults) {
    const char *path = arguments_at(given, NULL, 0);
    config self = config_read_from(path, given, faults);
    if (!self.data && !self.store && has_folder(path)) place_data(&self, path, faults);
    return self;
}

int config_exit_status(const config *self, const problems *faults) {
    return faults->count == self->unresolved_hosts ? EXIT_FAILURE : EXIT_BAD_INPUT;
}

void config_read_file(config *self, const char *path, problems *faults) {
    char *text = text_read((text_source){.path = path}, faults);
    cJSON *root = json_parse(text, path, faults);
    config_file_read(self, &(document){path, faults}, root);
    cJSON_Delete(root);
    free(text);
}

config config_read_from(const char *path, const arguments *given, problems *faults) {
    config self = {.path = has_folder(path) ? path : NULL, .admin = must_format(DEFAULT_ADMIN)};
    if (path && *path == '\0') {
        problems_add(faults, COMMAND_LINE, "the configuration's path is empty");
    } else if (path && strstr(path, "://")) {
        problems_add(faults, COMMAND_LINE,
                     "the configuration's path is a URL; a store's goes after --store");
    } else if (path) {
        config_read_file(&self, path, faults);
    }
    read_environment(&self, faults);
    read_flags(&self, given, faults);
    config_check(&self, faults);
    config_check_node(&self, faults);
    return self;
}

/* A server's configuration: the defaults, then a file, then flags. */
#include "config.h"

#include <string.h>
#include <strings.h>
#include <tickyard/table.h>

#include "common/check.h"
#include "common/error.h"
#include "common/input/hint.h"
#include "common/input/text_file.h"
#include "config_file.h"
#include "must.h"

const flag config_flags[] = {
    {"--module", "NAME|PATH", "Load a module; repeat for more. Replaces the file's list"},
    {"--listen", "HOST:PORT", "Where clients connect; port 0 picks one (" DEFAULT_LISTEN ")"},
    {"--origin", "URL", "A site whose pages may open a WebSocket; repeat for more (all)"},
    {"--proxy-protocol", NULL, "Each connection begins with a proxy's PROXY header"},
    {"--admin", "HOST:PORT", "Where the console is served (" DEFAULT_ADMIN ")"},
    {"--admin-token", "FILE", "The console's token, made if missing; needed beyond loopback"},
    {"--cores", "N", "How many cores to run (one for each CPU available)"},
    {"--backend", "NAME", "auto, io_uring or epoll (auto)"},
    {"--data", "DIR", "The store's folder, or :memory: (tickyard-data)"},
    {"--watch", NULL, "Reload each module, and the tables, when their files change"},
    {"--log-level", "LEVEL", "debug, info, warning or error (info)"},
    {"--log-format", "FORMAT", "text or json (text)"},
    {0},
};

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;
    int value;
} choice;

static tyd_status choose(const choice *choices, const char *text, int *value, tyd_error *error) {
    hint advice = hint_for(text, NULL);
    for (const choice *each = choices; each->name; each++) {
        if (strcasecmp(each->name, text) == 0) {
            *value = each->value;
            return TYD_OK;
        }
        hint_offer(&advice, each->name);
    }
    return FAIL(error, TYD_INVALID, "unknown value \"%.80s\"; %s", text, hint_text(&advice));
}

/* A path in a file starts from that file's folder. */
char *resolve_path(const char *path, place where) {
    const char *slash = where.file && path[0] != '/' ? strrchr(where.file, '/') : NULL;
    if (!slash) return must_format("%s", path);
    return must_format("%.*s/%s", (int)(slash - where.file), where.file, path);
}

static void replace_text(char **field, const char *text) {
    free(*field);
    *field = must_format("%s", text);
}

static tyd_status set_listen(config *self, const char *text, place where, tyd_error *error) {
    replace_text(&self->listen, text);
    return endpoint_parse(text, &(endpoint){0}, error);
}

static tyd_status set_origin(config *self, const char *text, place where, tyd_error *error) {
    if (!text) {
        while (self->origin_count > 0) free(self->origins[--self->origin_count]);
        return TYD_OK;
    }
    self->origins = must_resize(self->origins, (self->origin_count + 1) * sizeof *self->origins);
    self->origins[self->origin_count++] = must_format("%s", text);
    return origin_check(text, error);
}

static tyd_status set_proxy(config *self, const char *text, place where, tyd_error *error) {
    self->proxy_protocol = strcmp(text, "false") != 0;
    return TYD_OK;
}

static tyd_status set_watch(config *self, const char *text, place where, tyd_error *error) {
    self->watch = strcmp(text, "false") != 0;
    return TYD_OK;
}

static tyd_status set_admin(config *self, const char *text, place where, tyd_error *error) {
    self->admin_where = where;
    replace_text(&self->admin, text);
    return address_parse(text, &(struct sockaddr_in){0}, error);
}

static tyd_status set_admin_token(config *self, const char *text, place where, tyd_error *error) {
    if (*text == '\0') return FAIL(error, TYD_INVALID, "it is empty; give a file's path");
    free(self->admin_token);
    self->admin_token = resolve_path(text, where);
    return TYD_OK;
}

static tyd_status set_cores(config *self, const char *text, place where, tyd_error *error) {
    double cores = 0;
    tyd_status status =
        number_parse(text, (number_range){.min = 1, .max = TYD_CORES_MAX}, &cores, error);
    self->cores = (uint32_t)cores;
    return status;
}

static tyd_status set_backend(config *self, const char *text, place where, tyd_error *error) {
    static const choice backends[] = {
        {"auto", TYD_BACKEND_AUTO},
        {"io_uring", TYD_BACKEND_IO_URING},
        {"epoll", TYD_BACKEND_EPOLL},
        {0},
    };
    int backend = TYD_BACKEND_AUTO;
    tyd_status status = choose(backends, text, &backend, error);
    self->backend = (tyd_backend)backend;
    return status;
}

static tyd_status set_data(config *self, const char *text, place where, tyd_error *error) {
    if (*text == '\0') return FAIL(error, TYD_INVALID, "it is empty; give a folder's path");
    free(self->data);
    self->data =
        strcmp(text, TYD_IN_MEMORY) == 0 ? must_format("%s", text) : resolve_path(text, where);
    return TYD_OK;
}

static tyd_status set_log_level(config *self, const char *text, place where, tyd_error *error) {
    static const choice levels[] = {
        {"debug", TYD_LOG_DEBUG},
        {"info", TYD_LOG_INFO},
        {"warning", TYD_LOG_WARNING},
        {"error", TYD_LOG_ERROR},
        {0},
    };
    int level = TYD_LOG_INFO;
    tyd_status status = choose(levels, text, &level, error);
    self->log_level = (tyd_log_level)level;
    return status;
}

static tyd_status set_log_format(config *self, const char *text, place where, tyd_error *error) {
    static const choice formats[] = {{"text", TYD_LOG_TEXT}, {"json", TYD_LOG_JSON}, {0}};
    int format = TYD_LOG_TEXT;
    tyd_status status = choose(formats, text, &format, error);
    self->log_format = (tyd_log_format)format;
    return status;
}

static const config_option options[] = {
    {.key = "listen", .flag = "--listen", .set = set_listen},
    {.key = "origins",
     .flag = "--origin",
     .set = set_origin,
     .form = OPTION_LIST,
     .items_max = ORIGINS_MAX},
    {.key = "proxy_protocol", .flag = "--proxy-protocol", .set = set_proxy, .form = OPTION_SWITCH},
    {.key = "admin", .flag = "--admin", .set = set_admin},
    {.key = "admin_token", .flag = "--admin-token", .set = set_admin_token},
    {.key = "cores", .flag = "--cores", .set = set_cores, .form = OPTION_NUMBER},
    {.key = "backend", .flag = "--backend", .set = set_backend},
    {.key = "data", .flag = "--data", .set = set_data},
    {.key = "watch", .flag = "--watch", .set = set_watch, .form = OPTION_SWITCH},
    {.key = "log_level", .flag = "--log-level", .set = set_log_level},
    {.key = "log_format", .flag = "--log-format", .set = set_log_format},
};

const config_option *config_option_at(size_t index) {
    return index < COUNT_OF(options) ? &options[index] : NULL;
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
    for (size_t i = 0; i < COUNT_OF(options); i++) read_flag(self, &options[i], given, faults);
    config_take_module_flags(self, given, faults);
}

void config_take_module_flags(config *self, const arguments *given, problems *faults) {
    size_t module_count = arguments_count(given, "--module");
    if (module_count > 0) drop_modules(self);
    for (size_t i = 0; i < module_count; i++) {
        config_add_module(self, arguments_at(given, "--module", i), COMMAND_LINE, faults);
    }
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

config config_read(const arguments *given, problems *faults) {
    return config_read_from(arguments_at(given, NULL, 0), given, faults);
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

endpoint config_read_connect(const arguments *given, problems *faults) {
    endpoint server = {0};
    tyd_error error;
    if (endpoint_parse(arguments_text(given, "--connect", DEFAULT_LISTEN), &server, &error) !=
        TYD_OK) {
        problems_add(faults, COMMAND_LINE, "--connect: %s", error.message);
    } else if (endpoint_port(&server) == 0) {
        problems_add(faults, COMMAND_LINE,
                     "--connect: give the port in the server's ready line, not 0");
    }
    return server;
}

bool config_names_game(const config *self) {
    for (size_t i = 0; i < self->module_count; i++) {
        if (strcmp(self->modules[i].path, TYD_GAME_MODULE) == 0) return true;
    }
    return false;
}

void config_free(config *self) {
    drop_modules(self);
    free(self->modules);
    free(self->listen);
    set_origin(self, NULL, COMMAND_LINE, NULL);
    free(self->origins);
    free(self->admin);
    free(self->admin_token);
    free(self->data);
}
